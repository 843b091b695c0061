import { describe, expect } from "vitest";
import { inEachGeneration, testOn } from "../harness/index.js";
import { asha, call, claimsOf, EMAIL, PHONE } from "./api.js";

const test = testOn({
  "config.toml": `
    [auth]
    enable_anonymous_sign_ins = true
    [auth.mfa]
    max_enrolled_factors = 2
    totp = { enroll_enabled = true, verify_enabled = true }
    phone = { enroll_enabled = true, verify_enabled = true }`,
  "migrations/1_deeds.sql": `
    create table deeds (title text);
    insert into deeds values ('Flat 4B');
    alter table deeds enable row level security;
    create policy second_factor on deeds using (auth.jwt() ->> 'aal' = 'aal2');`,
});

inEachGeneration(test, (test) => {
  test("TOTP raises the session, and unenrolling lowers it", async ({
    sandbox,
  }) => {
    const user = await sandbox.createUser(asha);
    const [client, elsewhere] = [
      await sandbox.as(user),
      await sandbox.as(user),
    ];
    const { mfa } = client.auth;
    const { id: factorId, totp } = (
      await mfa.enroll({ factorType: "totp", issuer: "My Homes" })
    ).data!;
    expect(totp.qr_code).toMatch(
      /^data:image\/svg\+xml;utf-8,<\?xml[^#%]*<\/svg>$/,
    );
    expect(totp.uri).toBe(
      `otpauth://totp/My%20Homes:${EMAIL}?algorithm=SHA1&digits=6&issuer=My%20Homes&period=30&secret=${totp.secret}`,
    );
    expect((await client.from("deeds").select()).data).toEqual([]);

    const challengeId = (await mfa.challenge({ factorId })).data!.id;
    const verify = (code: string) =>
      mfa.verify({ factorId, challengeId, code });
    expect((await verify("12345")).error).toMatchObject({
      status: 422,
      code: "mfa_verification_failed",
    });
    const { data } = await verify(await sandbox.totp(totp));
    expect(claimsOf(data?.access_token)).toMatchObject({
      aal: "aal2",
      amr: [{ method: "totp" }, { method: "password" }],
    });
    expect((await verify(await sandbox.totp(totp))).error?.code).toBe(
      "mfa_ip_address_mismatch",
    );
    expect((await client.from("deeds").select()).data).toHaveLength(1);
    expect((await elsewhere.auth.getUser()).error?.name).toBe(
      "AuthSessionMissingError",
    );
    expect((await mfa.listFactors()).data?.totp).toMatchObject([
      { id: factorId, status: "verified" },
    ]);

    expect((await mfa.unenroll({ factorId })).data).toEqual({ id: factorId });
    expect(
      claimsOf((await client.auth.refreshSession()).data.session?.access_token)
        .aal,
    ).toBe("aal1");
  });

  test("a phone factor is verified by the code sent to it", async ({
    sandbox,
  }) => {
    const { mfa } = (await sandbox.as(await sandbox.createUser())).auth;
    const factorId = (
      await mfa.enroll({ factorType: "phone", phone: `+${PHONE}` })
    ).data!.id;
    const challengeId = (await mfa.challenge({ factorId })).data!.id;
    expect((await mfa.challenge({ factorId })).error?.code).toBe(
      "over_sms_send_rate_limit",
    );
    expect(
      (await mfa.verify({ factorId, challengeId, code: "0" })).error?.code,
    ).toBe("mfa_verification_failed");
    const { data } = await mfa.verify({
      factorId,
      challengeId,
      code: await sandbox.waitForCode(PHONE),
    });
    expect(claimsOf(data?.access_token).amr[0].method).toBe("mfa/phone");
  });

  test("with a verified factor, aal1 may change nothing that matters", async ({
    sandbox,
  }) => {
    const { auth } = await sandbox.as(await sandbox.createUser({ totp: true }));
    expect(
      (await auth.mfa.getAuthenticatorAssuranceLevel()).data,
    ).toMatchObject({ currentLevel: "aal1", nextLevel: "aal2" });
    const factorId = (await auth.mfa.listFactors()).data!.totp[0]!.id;
    const refusals = [
      await auth.mfa.enroll({ factorType: "totp", friendlyName: "Second" }),
      await auth.mfa.unenroll({ factorId }),
      await auth.updateUser({ password: "a-new-password" }),
    ];
    expect(refusals.map(({ error }) => [error?.status, error?.code])).toEqual(
      [403, 422, 401].map((status) => [status, "insufficient_aal"]),
    );
  });

  test("limits names, numbers and time", async ({ sandbox }) => {
    const { mfa } = (await sandbox.as(await sandbox.createUser())).auth;
    const enroll = (friendlyName: string) =>
      mfa.enroll({ factorType: "totp", friendlyName });
    const { id: factorId, totp } = (await enroll("A")).data!;
    expect((await enroll("A")).error?.code).toBe("mfa_factor_name_conflict");
    await enroll("B");
    expect((await enroll("C")).error?.code).toBe(
      "too_many_enrolled_mfa_factors",
    );
    const challengeId = (await mfa.challenge({ factorId })).data!.id;
    await sandbox.advanceClock(301);
    const late = await mfa.verify({
      factorId,
      challengeId,
      code: await sandbox.totp(totp),
    });
    expect(late.error?.code).toBe("mfa_challenge_expired");
  });

  test("refuses another user's factor, and an anonymous user", async ({
    sandbox,
  }) => {
    const owner = await sandbox.as(await sandbox.createUser({ totp: true }));
    const factorId = (await owner.auth.mfa.listFactors()).data!.totp[0]!.id;
    const { auth } = await sandbox.as(await sandbox.createUser());
    expect((await auth.mfa.challenge({ factorId })).error).toMatchObject({
      status: 404,
      code: "mfa_factor_not_found",
    });
    await auth.signInAnonymously();
    expect((await auth.mfa.enroll({ factorType: "totp" })).error?.status).toBe(
      403,
    );
  });
});

test("a challenge is answered from the address that asked for it", async ({
  sandbox,
}) => {
  const session = await sandbox.session(await sandbox.createUser());
  const from = async (address: string) => {
    const headers = { "x-forwarded-for": address };
    const { auth } = sandbox.anon({ global: { headers } });
    await auth.setSession(session);
    return auth.mfa;
  };
  const mfa = await from("127.0.0.1");
  const { id: factorId, totp } = (await mfa.enroll({ factorType: "totp" }))
    .data!;
  const challengeId = (await mfa.challenge({ factorId })).data!.id;
  const answer = { factorId, challengeId, code: await sandbox.totp(totp) };
  expect((await (await from("192.0.2.7")).verify(answer)).error?.code).toBe(
    "mfa_ip_address_mismatch",
  );
  expect((await (await from("::1")).verify(answer)).error).toBeNull();
});

test("a challenge needs a body, unless it is for TOTP", async ({ sandbox }) => {
  const { access_token } = await sandbox.session(await sandbox.createUser());
  const post = (path: string, body?: object) =>
    call(sandbox, `POST /factors${path}`, body, access_token);
  for (const [factor_type, code] of [
    ["totp", undefined],
    ["phone", "bad_json"],
  ]) {
    const { id } = await post("", {
      factor_type,
      friendly_name: factor_type,
      phone: PHONE,
    });
    expect((await post(`/${id}/challenge`)).code).toBe(code);
  }
});

describe("with room for twenty factors", () => {
  const test = testOn({
    "config.toml": `
      [auth.mfa]
      max_enrolled_factors = 20
      totp = { enroll_enabled = true, verify_enabled = true }`,
  });

  test("ten verified ones are still the most", async ({ sandbox }) => {
    const { mfa } = (await sandbox.as(await sandbox.createUser())).auth;
    const enroll = (friendlyName: string) =>
      mfa.enroll({ factorType: "totp", friendlyName });
    for (const name of "0123456789") {
      const { id: factorId, totp } = (await enroll(name)).data!;
      await mfa.challengeAndVerify({
        factorId,
        code: await sandbox.totp(totp),
      });
    }
    expect((await enroll("More")).error?.code).toBe(
      "too_many_enrolled_mfa_factors",
    );
  });
});

describe("with the default settings", () => {
  const test = testOn({});

  test("recovery codes are off", async ({ sandbox }) => {
    const { access_token } = await sandbox.session(await sandbox.createUser());
    expect(
      await call(sandbox, "POST /factors/recovery-codes", {}, access_token),
    ).toMatchObject({
      status: 422,
      code: "mfa_recovery_codes_enroll_not_enabled",
    });
  });

  test.for(["totp", "phone", "webauthn"])(
    "%s is off",
    async (factor_type, { sandbox }) => {
      const { access_token } = await sandbox.session(
        await sandbox.createUser(),
      );
      expect(
        await call(sandbox, "POST /factors", { factor_type }, access_token),
      ).toMatchObject({
        status: 422,
        code: `mfa_${factor_type}_enroll_not_enabled`,
      });
    },
  );
});
