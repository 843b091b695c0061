import { createHash, createPublicKey, verify } from "node:crypto";
import type { Sandbox } from "supabase-emulator";
import { expect } from "vitest";
import { testOn } from "../harness/index.js";
import { asha, call, claimsOf, EMAIL } from "./api.js";
import { redirectOf } from "./browser.js";

const test = testOn({
  "config.toml": `
    [auth.oauth_server]
    enabled = true
    allow_dynamic_registration = true
    authorization_url_path = "/allow"`,
  "migrations/1_notes.sql": `
    create table notes (body text);
    insert into notes values ('For apps');
    grant select on notes to authenticated;
    alter table notes enable row level security;
    create policy apps on notes using (auth.jwt() ->> 'client_id' is not null);`,
});

type Fields = Record<string, string>;

const CALLBACK = "http://localhost:8123/back?keep=1";
const VERIFIER = "v".repeat(43);
const CHALLENGE = createHash("sha256").update(VERIFIER).digest("base64url");

const register = (sandbox: Sandbox, metadata: object = {}) =>
  call(sandbox, "POST /oauth/clients/register", {
    redirect_uris: [CALLBACK],
    ...metadata,
  });

/** A user, and a public client with the steps that it takes. */
async function setUp(sandbox: Sandbox, method = "none") {
  const user = await sandbox.createUser({
    ...asha,
    userMetadata: { name: "Asha" },
  });
  const { auth } = await sandbox.as(user);
  const client = await register(sandbox, {
    client_name: "Agent",
    token_endpoint_auth_method: method,
  });
  const { client_id } = client;
  const base = `${sandbox.apiUrl}/auth/v1/oauth`;
  const url = (fields: Fields = {}) =>
    `${base}/authorize?${new URLSearchParams({
      client_id,
      redirect_uri: CALLBACK,
      state: "a b",
      code_challenge: CHALLENGE,
      code_challenge_method: "S256",
      ...fields,
    })}`;
  const ask = async (fields?: Fields) =>
    (await redirectOf(url(fields))).searchParams.get("authorization_id")!;
  const code = async (fields?: Fields) => {
    const id = await ask(fields);
    const details = (await auth.oauth.getAuthorizationDetails(id)).data!;
    const { redirect_url } =
      "redirect_url" in details
        ? details
        : (await auth.oauth.approveAuthorization(id)).data!;
    return new URL(redirect_url).searchParams.get("code")!;
  };
  const token = async (fields: Fields, headers: Fields = {}) => {
    const body = new URLSearchParams({
      client_id,
      grant_type: "authorization_code",
      code_verifier: VERIFIER,
      ...fields,
    });
    return (
      await fetch(`${base}/token`, { method: "POST", body, headers })
    ).json();
  };
  return { user, auth, client, url, ask, code, token };
}

test("a client is let in, acts for the user, and is shut out", async ({
  sandbox,
}) => {
  const { user, auth, client, url, token } = await setUp(sandbox);
  const scope = "openid email profile";
  const page = await redirectOf(url({ scope, nonce: "n-1" }));
  expect(page.href).toMatch(
    /^http:\/\/127.0.0.1:3000\/allow\?authorization_id=\w{32}$/,
  );
  const id = page.searchParams.get("authorization_id")!;
  expect((await auth.oauth.getAuthorizationDetails(id)).data).toEqual({
    authorization_id: id,
    redirect_uri: CALLBACK,
    client: { id: client.client_id, name: "Agent" },
    user: { id: user.id, email: EMAIL },
    scope,
  });
  const back = new URL(
    (await auth.oauth.approveAuthorization(id)).data!.redirect_url,
  );
  const { code, ...rest } = Object.fromEntries(back.searchParams);
  expect(rest).toEqual({ keep: "1", state: "a b" });

  const tokens = await token({ code: code! });
  expect(Object.keys(tokens)).not.toContain("user");
  const claims = { sub: user.id, client_id: client.client_id, scope };
  expect(claimsOf(tokens.access_token)).toMatchObject({
    ...claims,
    amr: [{ method: "oauth_provider/authorization_code" }],
  });
  const app = sandbox.anon({ accessToken: async () => tokens.access_token });
  expect((await app.from("notes").select()).data).toHaveLength(1);
  const info = () =>
    call(sandbox, "GET /oauth/userinfo", undefined, tokens.access_token);
  expect(await info()).toMatchObject({
    sub: user.id,
    email: EMAIL,
    email_verified: true,
    name: "Asha",
  });

  const discovery = await call(
    sandbox,
    "GET /.well-known/openid-configuration",
  );
  const { keys } = await (await fetch(discovery.jwks_uri)).json();
  const [header, payload, signature] = tokens.id_token.split(".");
  const key = {
    key: createPublicKey({ key: keys[0], format: "jwk" }),
    dsaEncoding: "ieee-p1363" as const,
  };
  expect(
    verify(
      "sha256",
      Buffer.from(`${header}.${payload}`),
      key,
      Buffer.from(signature, "base64url"),
    ),
  ).toBe(true);
  expect(claimsOf(tokens.id_token)).toMatchObject({
    iss: discovery.issuer,
    aud: client.client_id,
    nonce: "n-1",
    email: EMAIL,
    name: "Asha",
  });

  const refresh = (refresh_token: string) =>
    token({ grant_type: "refresh_token", refresh_token });
  const renewed = await refresh(tokens.refresh_token);
  expect(claimsOf(renewed.access_token)).toMatchObject(claims);
  expect((await auth.oauth.listGrants()).data).toMatchObject([
    { client: { name: "Agent" }, scopes: scope.split(" ") },
  ]);
  const revoke = () => auth.oauth.revokeGrant({ clientId: client.client_id });
  await revoke();
  expect((await revoke()).error?.code).toBe("oauth_consent_not_found");
  expect((await refresh(renewed.refresh_token)).error_code).toBe(
    "refresh_token_not_found",
  );
  expect((await info()).code).toBe("session_not_found");
  expect((await auth.getUser()).error).toBeNull();
});

test("the metadata is at the root too, and names the sandbox", async ({
  sandbox,
}) => {
  const found = await fetch(
    `${sandbox.apiUrl}/.well-known/oauth-authorization-server`,
  );
  expect(await found.json()).toMatchObject({
    registration_endpoint: `${sandbox.apiUrl}/auth/v1/oauth/clients/register`,
    scopes_supported: expect.arrayContaining(["openid", "offline_access"]),
  });
});

test("a bad request returns to the client only if the redirect is its own", async ({
  sandbox,
}) => {
  const { url } = await setUp(sandbox);
  for (const [fields, message] of [
    [{ client_id: "" }, "client_id is required"],
    [{ client_id: crypto.randomUUID() }, "invalid client_id"],
    [{ redirect_uri: "http://localhost:8123/back" }, "invalid redirect_uri"],
  ] as [Fields, string][])
    await expect(redirectOf(url(fields))).rejects.toThrow(message);
  for (const [fields, message] of [
    [{ response_type: "token" }, "only response_type=code is supported"],
    [{ scope: "email admin" }, "unsupported scope: admin"],
    [{ resource: "/mcp" }, "resource must be an absolute URI"],
    [
      { resource: "https://a.test/?b" },
      "resource must not include a query component",
    ],
    [{ code_challenge: "" }, "PKCE flow requires both"],
    [{ code_challenge: "short" }, "between 43 and 128"],
    [{ code_challenge_method: "md5" }, "must be 'S256' or 'plain'"],
    [{ nonce: "n".repeat(256) }, "error creating authorization"],
  ] as [Fields, string][]) {
    const { searchParams } = await redirectOf(url(fields));
    expect(searchParams.get("error_description")).toContain(message);
    expect(searchParams.get("state")).toBe("a b");
  }
});

test("a request has one owner and one answer, and consent is remembered", async ({
  sandbox,
}) => {
  const { auth, ask, code } = await setUp(sandbox);
  const { oauth } = auth;
  const other = (await sandbox.as(await sandbox.createUser())).auth.oauth;
  const id = await ask();
  expect((await oauth.approveAuthorization(id)).error?.status).toBe(404);
  await oauth.getAuthorizationDetails(id);
  expect((await other.getAuthorizationDetails(id)).error?.status).toBe(404);
  expect((await other.approveAuthorization(id)).error?.status).toBe(404);
  const foreign = await fetch(
    `${sandbox.apiUrl}/auth/v1/oauth/authorizations/${id}`,
    {
      headers: {
        origin: "https://other.test",
        authorization: `Bearer ${(await auth.getSession()).data.session!.access_token}`,
      },
    },
  );
  expect((await foreign.json()).msg).toBe("unauthorized request origin");
  expect((await oauth.denyAuthorization(id)).data?.redirect_url).toContain(
    "error=access_denied",
  );
  expect((await oauth.approveAuthorization(id)).error?.status).toBe(400);

  await code({ scope: "email phone" });
  const details = async (scope: string) =>
    (await oauth.getAuthorizationDetails(await ask({ scope }))).data;
  expect(await details("phone")).toEqual({
    redirect_url: expect.stringContaining("code="),
  });
  expect(await details("email profile")).toHaveProperty("client");

  const late = await ask();
  await sandbox.advanceClock(601);
  expect((await oauth.getAuthorizationDetails(late)).error?.code).toBe(
    "oauth_authorization_not_found",
  );
});

test("a code works once, for its client and verifier, within ten minutes", async ({
  sandbox,
}) => {
  const { code, token } = await setUp(sandbox);
  const { client_id } = await register(sandbox, { client_type: "public" });
  const issued = await code();
  for (const [fields, message] of [
    [{ code: "other" }, "Invalid authorization code"],
    [{ client_id }, "not issued for this client"],
    [{ redirect_uri: "http://localhost/" }, "Invalid redirect_uri"],
    [{ code_verifier: "" }, "code_verifier is required"],
    [{ code_verifier: CHALLENGE }, "does not match"],
    [{ grant_type: "password" }, "not allowed to use grant type: password"],
  ] as [Fields, string][])
    expect(
      (await token({ code: issued, ...fields })).error_description,
    ).toContain(message);
  const all = await Promise.all(
    [1, 2, 3, 4].map(() => token({ code: issued })),
  );
  expect(all.map(({ error }) => error).sort()).toEqual([
    ...Array(3).fill("invalid_grant"),
    undefined,
  ]);
  expect(all.find(({ error }) => !error)).not.toHaveProperty("id_token");

  const late = await code();
  await sandbox.advanceClock(601);
  expect((await token({ code: late })).error_description).toBe(
    "Authorization code has expired",
  );
});

test("a refresh token stays with whoever it was given to", async ({
  sandbox,
}) => {
  const { user, code, token } = await setUp(sandbox);
  const { client_id } = await register(sandbox, { client_type: "public" });
  const { refresh_token } = await token({ code: await code() });
  const grant_type = "refresh_token";
  const own = await sandbox.session(user);
  for (const refused of [
    await call(sandbox, "POST /token?grant_type=refresh_token", {
      refresh_token,
    }),
    await token({ grant_type, refresh_token, client_id }),
    await token({ grant_type, refresh_token: own.refresh_token }),
  ])
    expect(refused.error).toBe("invalid_client");
  expect(
    await call(sandbox, "GET /oauth/userinfo", undefined, own.access_token),
  ).toEqual({ status: 200, sub: user.id });
});

test("a confidential client proves itself in the way that it registered", async ({
  sandbox,
}) => {
  const { client, code, token } = await setUp(sandbox, "client_secret_basic");
  const { client_id, client_secret } = client;
  const { oauth } = sandbox.admin().auth.admin;
  const basic = async (secret: string) =>
    token(
      { code: await code() },
      { authorization: `Basic ${btoa(`${client_id}:${secret}`)}` },
    );
  expect(await basic(client_secret)).toHaveProperty("access_token");
  expect((await basic("")).msg).toBe(
    "confidential clients must provide client_secret",
  );
  for (const fields of [{}, { client_secret }] as Fields[])
    expect((await token(fields)).msg).toContain(
      "registered for 'client_secret_basic'",
    );

  const renewed = (await oauth.regenerateClientSecret(client_id)).data!
    .client_secret!;
  expect((await basic(client_secret)).msg).toBe("invalid client credentials");
  await oauth.updateClient(client_id, {
    token_endpoint_auth_method: "client_secret_post",
  });
  const posted = { client_secret: renewed, code: await code() };
  expect(await token(posted)).toHaveProperty("access_token");
  await oauth.deleteClient(client_id);
  expect((await token(posted)).msg).toBe("Invalid client credentials");
});

test("an admin manages clients, whose metadata is checked", async ({
  sandbox,
}) => {
  const { oauth } = sandbox.admin().auth.admin;
  for (const [metadata, message] of [
    [{ redirect_uris: [] }, "redirect_uris is required"],
    [{ redirect_uris: ["http://a.test/"] }, "only allowed for localhost"],
    [{ redirect_uris: ["http://LOCALHOST/"] }, "only allowed for localhost"],
    [{ redirect_uris: ["http://127.1/"] }, "only allowed for localhost"],
    [{ redirect_uris: ["app://?back"] }, "must have scheme and host"],
    [{ redirect_uris: ["https://a.test/#b"] }, "fragment not allowed"],
    [{ redirect_uris: ["app:/back"] }, "must have scheme and host"],
    [{ redirect_uris: ["javascript://a"] }, "not allowed for security reasons"],
    [{ grant_types: ["implicit"] }, "must only contain"],
    [{ logo_uri: "logo.png" }, "logo_uri must be a valid URL"],
    [
      {
        client_type: "public",
        token_endpoint_auth_method: "client_secret_post",
      },
      "is inconsistent",
    ],
  ] as const)
    expect(await register(sandbox, metadata)).toMatchObject({
      status: 400,
      message: expect.stringContaining(message),
    });
  expect(
    (await sandbox.anon().auth.admin.oauth.listClients()).error?.code,
  ).toBe("not_admin");

  const { client_secret, ...made } = (
    await oauth.createClient({
      client_name: "Editor",
      redirect_uris: ["editor://back"],
    })
  ).data!;
  expect(client_secret).toMatch(/^[\w-]{43}$/);
  expect(made).toMatchObject({
    registration_type: "manual",
    client_type: "confidential",
  });
  expect((await oauth.listClients()).data.clients).toEqual([made]);
  const id = made.client_id;
  for (const change of [
    {},
    { redirect_uris: [] },
    { token_endpoint_auth_method: "none" as const },
  ])
    expect((await oauth.updateClient(id, change)).error?.status).toBe(400);
  await oauth.updateClient(id, { client_name: "Writer" });
  expect((await oauth.getClient(id)).data).toMatchObject({
    client_name: "Writer",
    redirect_uris: ["editor://back"],
  });
  await oauth.deleteClient(id);
  expect((await oauth.getClient(id)).error?.code).toBe(
    "oauth_client_not_found",
  );
});
