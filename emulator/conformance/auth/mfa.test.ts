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
