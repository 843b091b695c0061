import { createHash } from "node:crypto";
import type { Sandbox } from "supabase-emulator";
import { expect } from "vitest";
import { inEachGeneration, testOn } from "../harness/index.js";
import { asha, call, claimsOf, EMAIL } from "./api.js";
import { choose, fragment, redirectOf } from "./browser.js";

const test = testOn({
  "config.toml": `
    [auth]
    enable_manual_linking = true
    enable_anonymous_sign_ins = true
    [auth.external]
    google = { enabled = true }
    github = { enabled = true }`,
  "emulator.toml": "sso = true",
});

const authorizeUrl = (sandbox: Sandbox) =>
  `${sandbox.apiUrl}/auth/v1/authorize?provider=google`;
const metadata_xml = `<EntityDescriptor entityID="urn:acme"><IDPSSODescriptor/></EntityDescriptor>`;
const acme = { type: "saml", metadata_xml, domains: ["example.com"] };
const ssoAdmin = (sandbox: Sandbox, method: string, id = "", body?: object) =>
  call(
    sandbox,
    `${method} /admin/sso/providers/${id}`,
    body,
    sandbox.serviceRoleKey,
  );

inEachGeneration(test, (test) => {
  test("social sign-in with PKCE makes a user and an identity", async ({
    sandbox,
  }) => {
    const { auth } = sandbox.anon({ auth: { flowType: "pkce" } });
    const { data } = await auth.signInWithOAuth({
      provider: "google",
      options: { redirectTo: "http://127.0.0.1:3000/back" },
    });
    const back = await choose(data.url!, { email: EMAIL, name: "Asha Rao" });
    expect(back.pathname).toBe("/back");
    const { session, user } = (
      await auth.exchangeCodeForSession(back.searchParams.get("code")!)
    ).data;
    expect(user).toMatchObject({
      email: EMAIL,
      app_metadata: { provider: "google" },
      user_metadata: { full_name: "Asha Rao" },
      identities: [{ provider: "google", email: EMAIL }],
    });
    expect(session?.provider_token).toBeTruthy();
    expect(claimsOf(session?.access_token).amr).toMatchObject([
      { method: "oauth" },
    ]);
  });

  test("links and unlinks an identity", async ({ sandbox }) => {
    const { auth } = await sandbox.as(await sandbox.createUser(asha));
    const link = async () =>
      choose((await auth.linkIdentity({ provider: "github" })).data.url!, {
        email: "work@example.com",
      });
    await link();
    expect(fragment(await link()).error_code).toBe("identity_already_exists");
    const { identities } = (await auth.getUserIdentities()).data!;
    const of = (name: string) =>
      identities.find(({ provider }) => provider === name)!;
    await sandbox.sql("update auth.users set phone_change = '919876543210'");
    expect((await auth.unlinkIdentity(of("email"))).error).toBeNull();
    expect(await sandbox.sql("select phone_change from auth.users")).toEqual([
      { phone_change: "" },
    ]);
    expect((await auth.getUser()).data.user).toMatchObject({
      email: "work@example.com",
      app_metadata: { providers: ["github"] },
    });
    expect((await auth.unlinkIdentity(of("github"))).error?.code).toBe(
      "single_identity_not_deletable",
    );
  });

  test("linking makes an anonymous user permanent", async ({ sandbox }) => {
    const { auth } = sandbox.anon();
    const { user } = (await auth.signInAnonymously()).data;
    await choose((await auth.linkIdentity({ provider: "google" })).data.url!, {
      email: EMAIL,
    });
    expect((await auth.getUser()).data.user).toMatchObject({
      id: user?.id,
      email: EMAIL,
      is_anonymous: false,
    });
  });

  test("the id_token grant takes the built-in provider's tokens", async ({
    sandbox,
  }) => {
    const hashed = createHash("sha256").update("once").digest("hex");
    const { id_token: token } = await call(sandbox, "POST /provider/id_token", {
      provider: "google",
      email: EMAIL,
      nonce: hashed,
    });
    const signIn = (change: object) =>
      sandbox.anon().auth.signInWithIdToken({
        provider: "google",
        token,
        nonce: "once",
        ...change,
      });
    expect((await signIn({ nonce: "twice" })).error?.message).toBe(
      "Nonces mismatch",
    );
    expect((await signIn({ token: sandbox.anonKey })).error?.message).toBe(
      "Bad ID token",
    );
    expect((await signIn({ provider: "apple" })).error?.code).toBe(
      "provider_disabled",
    );
    expect((await signIn({})).data.user?.email).toBe(EMAIL);
    expect((await call(sandbox, "GET /user", undefined, token)).code).toBe(
      "bad_jwt",
    );
  });

  test("SSO makes a user of its own, even for a known address", async ({
    sandbox,
  }) => {
    const known = await sandbox.createUser(asha);
    const { auth } = sandbox.anon();
    const signIn = () => auth.signInWithSSO({ domain: "example.com" });
    expect((await signIn()).error?.code).toBe("sso_provider_not_found");
    const { id } = await ssoAdmin(sandbox, "POST", "", acme);
    const { access_token } = fragment(
      await choose((await signIn()).data!.url, { email: EMAIL }),
    );
    expect(claimsOf(access_token).amr).toMatchObject([
      { method: "sso/saml", provider: id },
    ]);
    expect(claimsOf(access_token).sub).not.toBe(known.id);
    expect(
      (
        await call(
          sandbox,
          "PUT /user",
          { password: "a-password" },
          access_token,
        )
      ).code,
    ).toBe("user_sso_managed");
    await ssoAdmin(sandbox, "PUT", id, { disabled: true });
    expect((await signIn()).error?.code).toBe("sso_provider_disabled");
  });
});

test("an account joins the user who has its address", async ({ sandbox }) => {
  const { id } = await sandbox.createUser(asha);
  for (let visit = 0; visit < 2; visit++) {
    const { access_token } = fragment(
      await choose(authorizeUrl(sandbox), { email: EMAIL }),
    );
    expect(claimsOf(access_token)).toMatchObject({
      sub: id,
      app_metadata: { providers: ["email", "google"] },
    });
  }
});

test("an unconfirmed sign-up loses its password to the proven owner", async ({
  sandbox,
}) => {
  await sandbox.createUser({ ...asha, confirmed: false });
  await choose(authorizeUrl(sandbox), { email: EMAIL });
  expect((await sandbox.anon().auth.signInWithPassword(asha)).error?.code).toBe(
    "invalid_credentials",
  );
});

test("refusing, or a made-up code, makes no user", async ({ sandbox }) => {
  const refused = await choose(authorizeUrl(sandbox), { cancel: "true" });
  expect([refused.searchParams.get("error"), fragment(refused).error]).toEqual([
    "access_denied",
    "access_denied",
  ]);
  const { search } = await redirectOf(authorizeUrl(sandbox));
  const callback = `${sandbox.apiUrl}/auth/v1/callback`;
  expect(
    fragment(await redirectOf(`${callback}${search}&code=a.b.c`)).error,
  ).toBe("server_error");
  expect(
    fragment(await redirectOf(`${callback}?state=x&code=a`)).error_code,
  ).toBe("bad_oauth_state");
  expect(await sandbox.sql("select id from auth.users")).toEqual([]);
});

test("the chooser offers earlier accounts, escaped", async ({ sandbox }) => {
  await choose(authorizeUrl(sandbox), { email: EMAIL, name: "<i>Asha</i>" });
  expect(await (await fetch(authorizeUrl(sandbox))).text()).toContain(
    "&lt;i&gt;Asha&lt;/i&gt;",
  );
});

test("manages SSO providers", async ({ sandbox }) => {
  const { id, status } = await ssoAdmin(sandbox, "POST", "", acme);
  expect(status).toBe(201);
  expect((await ssoAdmin(sandbox, "POST", "", acme)).code).toBe(
    "saml_idp_already_exists",
  );
  expect(
    (await ssoAdmin(sandbox, "POST", "", { ...acme, metadata_xml: "<" })).code,
  ).toBe("validation_failed");
  const rival = {
    type: "saml",
    metadata_url: "https://idp.test/metadata",
    domains: ["Example.com"],
  };
  expect((await ssoAdmin(sandbox, "POST", "", rival)).code).toBe(
    "sso_domain_already_exists",
  );
  await ssoAdmin(sandbox, "PUT", id, {
    domains: ["acme.test"],
    resource_id: "acme",
  });
  expect(await ssoAdmin(sandbox, "GET", "resource_acme")).toMatchObject({
    id,
    saml: { entity_id: "urn:acme" },
    domains: [{ domain: "acme.test" }],
  });
  await ssoAdmin(sandbox, "DELETE", id);
  expect((await ssoAdmin(sandbox, "GET")).items).toEqual([]);
});
