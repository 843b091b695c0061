import type { Sandbox } from "supabase-emulator";
import { describe, expect } from "vitest";
import { testOn } from "../harness/index.js";
import { asha, call, claimsOf, EMAIL, notes } from "./api.js";
import { Authenticator, RELYING_PARTY, type Lies } from "./authenticator.js";

const test = testOn({
  "emulator.toml": "recovery_codes = true",
  "config.toml": `
    [auth]
    enable_anonymous_sign_ins = true
    passkey.enabled = true
    mfa.totp = { enroll_enabled = true, verify_enabled = true }
    mfa.web_authn = { enroll_enabled = true, verify_enabled = true }
    ${RELYING_PARTY}`,
});

const UNPROVEN = { status: 400, code: "webauthn_verification_failed" };
const FALSE_ANSWERS: Lies[] = [
  { origin: "http://localhost:3001" },
  { origin: "https://localhost:3000" },
  { challenge: "AAAAAAAAAAAAAAAAAAAAAA" },
  { type: "payment.get" },
  { rpId: "example.com" },
  { flags: 0x04 },
];

async function register(
  sandbox: Sandbox,
  token: string,
  key: Authenticator,
  lies?: Lies,
) {
  const route = "POST /passkeys/registration";
  const asked = await call(sandbox, `${route}/options`, {}, token);
  if (asked.status !== 200) return asked;
  const credential = key.create(asked.options, lies);
  return call(sandbox, `${route}/verify`, { ...asked, credential }, token);
}

async function answer(sandbox: Sandbox, key: Authenticator, lies?: Lies) {
  const asked = await call(sandbox, "POST /passkeys/authentication/options");
  return { ...asked, credential: key.get(asked.options, lies) };
}

const submit = (sandbox: Sandbox, body: object) =>
  call(sandbox, "POST /passkeys/authentication/verify", body);

const signIn = async (sandbox: Sandbox, key: Authenticator, lies?: Lies) =>
  submit(sandbox, await answer(sandbox, key, lies));

async function withPasskey(sandbox: Sandbox, key = new Authenticator()) {
  const user = await sandbox.createUser(asha);
  const token = (await sandbox.session(user)).access_token;
  const { id } = await register(sandbox, token, key);
  return { user, token, key, id };
}

const outcomes = (answers: { status: number; code?: string }[]) =>
  answers.map(({ status, code }) => code ?? status).sort();

describe("passkeys", () => {
  test("one is registered, signs in, is renamed and is deleted", async ({
    sandbox,
  }) => {
    const user = await sandbox.createUser({
      ...asha,
      userMetadata: { name: "Asha" },
    });
    const { passkey } = (await sandbox.as(user)).auth;
    const key = new Authenticator();
    const asked = (await passkey.startRegistration()).data!;
    expect(asked.options).toMatchObject({
      rp: { id: "localhost", name: "Homes" },
      user: {
        id: Buffer.from(user.id).toString("base64url"),
        name: EMAIL,
        displayName: "Asha",
      },
      authenticatorSelection: { residentKey: "required" },
      attestation: "none",
    });
    const { data } = await passkey.verifyRegistration({
      challengeId: asked.challenge_id,
      credential: key.create(asked.options),
    });
    expect(data?.friendly_name).toBe("1Password");
    expect(
      (await passkey.startRegistration()).data?.options.excludeCredentials,
    ).toEqual([{ type: "public-key", id: key.id }]);

    expect(claimsOf((await signIn(sandbox, key)).access_token)).toMatchObject({
      sub: user.id,
      aal: "aal1",
      amr: [{ method: "passkey" }],
    });
    const passkeyId = data!.id;
    const rename = (friendlyName: string) =>
      passkey.update({ passkeyId, friendlyName });
    expect((await rename("घ".repeat(41))).error?.status).toBe(400);
    await rename("Laptop");
    expect((await passkey.list()).data).toEqual([
      { ...data, friendly_name: "Laptop", last_used_at: expect.any(String) },
    ]);
    const stranger = await sandbox.as(await sandbox.createUser());
    expect(
      (await stranger.auth.passkey.delete({ passkeyId })).error?.status,
    ).toBe(404);
    expect((await passkey.delete({ passkeyId })).error).toBeNull();
    expect(await signIn(sandbox, key)).toMatchObject(UNPROVEN);
  });

  test("a false answer neither registers nor signs in", async ({ sandbox }) => {
    const { token, key } = await withPasskey(sandbox);
    for (const lies of FALSE_ANSWERS) {
      const other = new Authenticator();
      expect(await register(sandbox, token, other, lies)).toMatchObject(
        UNPROVEN,
      );
      expect(await signIn(sandbox, key, lies)).toMatchObject(UNPROVEN);
    }
    const userId = (await sandbox.createUser()).id;
    for (const lies of [{ userId }, { userId: "" }, { flags: 0x0d }])
      expect(await signIn(sandbox, key, lies)).toMatchObject(UNPROVEN);
    const forged = await answer(sandbox, key);
    forged.credential.response.signature = key.get(
      forged.options,
    ).response.signature;
    expect(await submit(sandbox, forged)).toMatchObject(UNPROVEN);
    expect(
      await submit(sandbox, {
        ...(await answer(sandbox, key)),
        credential: [],
      }),
    ).toMatchObject({
      message: "Invalid credential response",
    });
    expect(await notes(sandbox)).toContain(
      '"http://localhost:3001" is not in auth.webauthn.rp_origins',
    );
  });

  test("a damaged answer is refused, whichever byte is hit", async ({
    sandbox,
  }) => {
    const { key } = await withPasskey(sandbox);
    for (let at = 0; at < 37; at += 4) {
      const damaged = await answer(sandbox, key);
      const { response } = damaged.credential;
      const data = Buffer.from(response.authenticatorData, "base64url");
      data[at]! ^= 0xc0;
      response.authenticatorData = data.toString("base64url");
      expect(await submit(sandbox, damaged)).toMatchObject(UNPROVEN);
    }
  });

  test("an RSA key, a count that falls and an unverified user are taken", async ({
    sandbox,
  }) => {
    const { key } = await withPasskey(sandbox, new Authenticator("RS256"));
    for (const lies of [{ count: 9 }, { count: 3, flags: 0x01 }])
      expect((await signIn(sandbox, key, lies)).status).toBe(200);
    expect(
      await sandbox.sql(
        "select sign_count::int from auth.webauthn_credentials",
      ),
    ).toEqual([{ sign_count: 9 }]);
  });

  test("a challenge has one use, right or wrong, within five minutes", async ({
    sandbox,
  }) => {
    const { key } = await withPasskey(sandbox);
    const spent = "webauthn_challenge_not_found";
    const once = await answer(sandbox, key);
    const all = await Promise.all(
      [1, 2, 3, 4].map(() => submit(sandbox, once)),
    );
    expect(outcomes(all)).toEqual([200, spent, spent, spent]);

    const retried = await answer(sandbox, key);
    await submit(sandbox, { ...retried, credential: {} });
    expect((await submit(sandbox, retried)).code).toBe(spent);

    const late = await answer(sandbox, key);
    await sandbox.advanceClock(301);
    expect((await submit(sandbox, late)).code).toBe(
      "webauthn_challenge_expired",
    );
  });

  test("who may not register one", async ({ sandbox }) => {
    const { token, key } = await withPasskey(sandbox);
    const attempt = (token: string) =>
      register(sandbox, token, new Authenticator());
    expect((await register(sandbox, token, key)).code).toBe(
      "webauthn_credential_exists",
    );
    const anonymous = await call(sandbox, "POST /signup", {});
    expect((await attempt(anonymous.access_token)).code).toBe(
      "no_authorization",
    );
    const guarded = await sandbox.session(
      await sandbox.createUser({ totp: true }),
    );
    expect((await attempt(guarded.access_token)).code).toBe("insufficient_aal");
    const many = await Promise.all(
      Array.from({ length: 10 }, () => attempt(token)),
    );
    expect(outcomes(many)).toEqual([
      ...Array(9).fill(200),
      "too_many_passkeys",
    ]);
  });

  test("a banned or unconfirmed user does not sign in", async ({ sandbox }) => {
    const { key } = await withPasskey(sandbox);
    for (const [change, code] of [
      ["banned_until = now() + '1 day'", "user_banned"],
      ["phone = '919876543210'", "phone_not_confirmed"],
      ["email_confirmed_at = null", "email_not_confirmed"],
    ]) {
      await sandbox.sql(`update auth.users set ${change}`);
      expect(await signIn(sandbox, key)).toMatchObject({ status: 403, code });
    }
  });

  test("an admin lists and deletes them, and a soft delete takes the rest", async ({
    sandbox,
  }) => {
    const { user, token, id } = await withPasskey(sandbox);
    const second = await register(sandbox, token, new Authenticator());
    const { admin } = sandbox.admin().auth;
    const ids = async () =>
      (await admin.passkey.listPasskeys({ userId: user.id })).data?.map(
        ({ id }) => id,
      );
    expect(await ids()).toEqual([id, second.id]);
    await admin.passkey.deletePasskey({ userId: user.id, passkeyId: id });
    expect(await ids()).toEqual([second.id]);
    await admin.deleteUser(user.id, true);
    expect(await ids()).toEqual([]);
  });
});

test("a WebAuthn factor raises a session, once for each challenge", async ({
  sandbox,
}) => {
  const user = await sandbox.createUser(asha);
  const key = new Authenticator();
  let token = (await sandbox.session(user)).access_token;
  const post = (path: string, body: object) =>
    call(sandbox, `POST /factors${path}`, body, token);
  const { id } = await post("", {
    factor_type: "webauthn",
    friendly_name: "Key",
  });
  const respond = async (by: Authenticator, lies?: Lies) => {
    const { id: challenge_id, webauthn } = await post(`/${id}/challenge`, {});
    const {
      type,
      credential_options: { publicKey },
    } = webauthn;
    const credential_response = by[type === "create" ? "create" : "get"](
      publicKey,
      lies,
    );
    return { challenge_id, publicKey, webauthn: { type, credential_response } };
  };
  const verify = (body: object) => post(`/${id}/verify`, body);

  expect((await verify({})).message).toBe("WebAuthn config required");
  expect((await verify(await respond(key, FALSE_ANSWERS[0]))).status).toBe(500);
  expect((await verify(await respond(key))).user.factors).toMatchObject([
    {
      status: "verified",
      web_authn_aaguid: "bada5566-a7aa-401f-bd96-45619a55120d",
    },
  ]);

  const late = await respond(key);
  await sandbox.advanceClock(301);
  for (const code of ["mfa_challenge_expired", "mfa_factor_not_found"])
    expect((await verify(late)).code).toBe(code);

  token = (await sandbox.session(user)).access_token;
  for (const wrong of [
    await respond(new Authenticator()),
    await respond(key, { userId: "other" }),
  ])
    expect((await verify(wrong)).message).toBe(
      "Failed to validate WebAuthn MFA response",
    );
  const right = await respond(key);
  expect(right.publicKey.allowCredentials).toEqual([
    { type: "public-key", id: key.id, transports: ["usb"] },
  ]);
  const both = await Promise.all([verify(right), verify(right)]);
  expect(outcomes(both)).toEqual([200, "mfa_factor_not_found"]);
  expect(
    claimsOf(both.find(({ status }) => status === 200).access_token),
  ).toMatchObject({
    aal: "aal2",
    amr: [{ method: "mfa/webauthn" }, { method: "password" }],
  });
});

describe("recovery codes", () => {
  const experimental = { auth: { experimental: { recoveryCodes: true } } };

  async function withCodes(sandbox: Sandbox) {
    const user = await sandbox.createUser({ totp: true });
    const { auth } = sandbox.anon(experimental);
    await auth.setSession(await sandbox.session(user, { aal: "aal2" }));
    const { id, codes } = (await auth.mfa.recoveryCodes.generate()).data!;
    const token = (await sandbox.session(user)).access_token;
    const post = (path: string, body = {}) =>
      call(sandbox, `POST /factors/${path}`, body, token);
    const redeem = (code: string) => post("recovery-codes/verify", { code });
    return { user, mfa: auth.mfa, id, codes, post, redeem };
  }

  test("each raises a session once, however it is typed", async ({
    sandbox,
  }) => {
    const { mfa, id, codes, redeem } = await withCodes(sandbox);
    expect(codes).toEqual(
      Array(10).fill(expect.stringMatching(/^[a-z2-7]{16}$/)),
    );
    const typed = codes[3]!.toUpperCase().replace(/.{4}/g, "$& - ");
    const both = await Promise.all([redeem(typed), redeem(typed)]);
    expect(outcomes(both)).toEqual([200, "mfa_verification_failed"]);
    expect(
      claimsOf(both.find(({ status }) => status === 200).access_token),
    ).toMatchObject({
      aal: "aal2",
      amr: [{ method: "mfa/recovery_code" }, { method: "password" }],
    });
    expect((await mfa.recoveryCodes.getStatus()).data).toEqual({
      id,
      type: "recovery_code",
      total: 10,
      remaining: 9,
    });
    const renewed = (await mfa.recoveryCodes.regenerate()).data!.codes;
    expect((await redeem(codes[0]!)).code).toBe("mfa_verification_failed");
    expect((await redeem(renewed[0]!)).status).toBe(200);
  });

  test("a hash made elsewhere, at another cost, verifies", async ({
    sandbox,
  }) => {
    const { redeem } = await withCodes(sandbox);
    await sandbox.sql("update auth.mfa_recovery_codes set code_hash = $1", [
      "$argon2id$v=19$m=256,t=2,p=1$MDEyMzQ1Njc4OWFiY2RlZg$gsrchMCPG5YwVxLYOYTGca7QZ41PxUMn2Eoagn/M1+s",
    ]);
    expect((await redeem("abcd-efgh-ijkl-mnop")).status).toBe(200);
  });

  test("five wrong ones lock them for fifteen minutes", async ({ sandbox }) => {
    const { codes, redeem } = await withCodes(sandbox);
    const locked = "mfa_recovery_codes_locked";
    const tries = await Promise.all([..."abcdef"].map(redeem));
    expect(outcomes(tries)).toEqual([
      locked,
      ...Array(5).fill("mfa_verification_failed"),
    ]);
    await sandbox.advanceClock(890);
    expect(await redeem(codes[0]!)).toMatchObject({
      status: 429,
      code: locked,
    });
    await sandbox.advanceClock(11);
    expect((await redeem("g")).status).toBe(422);
    expect((await redeem(codes[0]!)).status).toBe(200);
  });

  test("they need aal2, and are never the only factor", async ({ sandbox }) => {
    const { user, mfa, id, post } = await withCodes(sandbox);
    for (const path of ["recovery-codes", "recovery-codes/regenerate"])
      expect((await post(path)).code).toBe("insufficient_aal");
    expect((await post(`${id}/challenge`)).code).toBe("validation_failed");
    expect((await mfa.recoveryCodes.generate()).error?.code).toBe(
      "mfa_verified_factor_exists",
    );
    const factorId = (await mfa.listFactors()).data!.totp[0]!.id;
    expect((await mfa.unenroll({ factorId })).error?.code).toBe(
      "mfa_recovery_codes_sole_factor",
    );
    expect((await mfa.unenroll({ factorId: id })).error?.code).toBe(
      "validation_failed",
    );
    expect((await mfa.recoveryCodes.unenroll()).data).toEqual({ id });

    const again = (await mfa.recoveryCodes.generate()).data!;
    await sandbox
      .admin()
      .auth.admin.mfa.deleteFactor({ userId: user.id, id: again.id });
    expect((await mfa.recoveryCodes.getStatus()).error?.code).toBe(
      "mfa_factor_not_found",
    );
    expect(await sandbox.sql("select from auth.mfa_recovery_codes")).toEqual(
      [],
    );
  });
});
