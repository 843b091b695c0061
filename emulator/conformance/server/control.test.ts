import { describe, expect } from "vitest";
import { testOn } from "../harness/index.js";
import { ada, bob, project } from "./notes.js";

const test = testOn(project);

describe("the clock", () => {
  test("expires tokens, codes and signed URLs", async ({ sandbox }) => {
    const { access_token } = await sandbox.session(ada.email);
    const headers = { authorization: `Bearer ${access_token}` };
    const read = () => fetch(`${sandbox.apiUrl}/rest/v1/notes`, { headers });
    await sandbox.anon().auth.signInWithOtp(bob);
    const token = await sandbox.waitForCode(bob.email);
    const files = sandbox.admin().storage.from("files");
    await files.upload("a", "a");
    const { data } = await files.createSignedUrl("a", 60);
    expect((await read()).status).toBe(200);

    await sandbox.advanceClock(2 * 3600);
    expect((await (await read()).json()).message).toBe("JWT expired");
    expect((await fetch(data!.signedUrl)).status).toBe(400);
    const late = await sandbox
      .anon()
      .auth.verifyOtp({ email: bob.email, token, type: "email" });
    expect(late.error?.code).toBe("otp_expired");
  });

  test("drives TOTP", async ({ sandbox }) => {
    // The SHA-1 test vector of RFC 6238.
    await sandbox.setClock(new Date(1234567890 * 1000));
    const secret = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";
    expect(await sandbox.totp({ secret })).toBe("005924");
  });
});

test("a user with an authenticator reaches aal2 either way", async ({
  sandbox,
}) => {
  const user = await sandbox.createUser({ totp: true });
  const level = async ({ auth }) =>
    (await auth.mfa.getAuthenticatorAssuranceLevel()).data.currentLevel;
  expect(await level(await sandbox.as(user, { aal: "aal2" }))).toBe("aal2");

  const client = await sandbox.as(user);
  expect(await level(client)).toBe("aal1");
  const factorId = (await client.auth.mfa.listFactors()).data!.totp[0].id;
  await client.auth.mfa.challengeAndVerify({
    factorId,
    code: await sandbox.totp(user),
  });
  expect(await level(client)).toBe("aal2");
});

describe("the inbox", () => {
  test("waits for each new message", async ({ sandbox }) => {
    const { auth } = sandbox.anon();
    const [first] = await Promise.all([
      sandbox.waitForMessage(ada.email),
      auth.signInWithOtp(ada),
    ]);
    await sandbox.advanceClock(5);
    const [second] = await Promise.all([
      sandbox.waitForMessage(ada.email),
      auth.resetPasswordForEmail(ada.email),
    ]);
    expect(first.link).toContain("type=magiclink");
    expect(second.link).toContain("type=recovery");
    await expect(
      sandbox.waitForMessage(bob.email, { timeout: 1 }),
    ).rejects.toThrow("No message came");
    await sandbox.clearInbox();
    expect(await sandbox.inbox()).toEqual([]);
  });

  test("finds a number with or without its plus", async ({ sandbox }) => {
    await sandbox.anon().auth.signInWithOtp({ phone: "+919812345678" });
    for (const to of ["919812345678", "%2B919812345678", "+919812345678"]) {
      expect(await sandbox.control("GET", `/inbox?to=${to}`)).toMatchObject([
        {
          channel: "sms",
          to: "919812345678",
          code: expect.stringMatching(/^\d{6}$/),
        },
      ]);
    }
  });
});

describe("SQL", () => {
  test("takes JSON parameters and gives JSON values", async ({ sandbox }) => {
    const query =
      "select $1::int a, $2::text b, $3::int[] c, $4::jsonb d, $5::jsonb e, $6::bool f";
    const params = [1, "it's; --", [1, 2], [1, "x"], { k: 1 }, null];
    expect(
      await sandbox.control("POST", "/sql", { query, params }),
    ).toMatchObject({
      columns: ["a", "b", "c", "d", "e", "f"],
      rows: [params],
    });
  });

  test("runs as a user or a role", async ({ sandbox }) => {
    const count = async (as) =>
      (await sandbox.sql("table notes", [], { as })).length;
    expect(
      await Promise.all(
        [ada.email, bob.email, "anon", "service_role"].map(count),
      ),
    ).toEqual([1, 0, 0, 1]);
    await expect(count("nobody@example.com")).rejects.toThrow(
      "no user or role",
    );
  });

  test("gives Postgres's error, and keeps nothing", async ({ sandbox }) => {
    await expect(
      sandbox.sql("delete from notes; select 1/0"),
    ).rejects.toMatchObject({ status: 400, code: "22012" });
    await expect(sandbox.sql("begin; delete from notes")).rejects.toThrow(
      "left open",
    );
    expect(await sandbox.sql("table notes")).toHaveLength(1);
  });
});

for (const [method, route, body, status] of [
  ["POST", "/clock", {}, 400],
  ["POST", "/clock", { advance_seconds: 1e300 }, 400],
  ["POST", "/clock", { set: "tomorrow" }, 400],
  ["POST", "/faults", { path: "/rest", status: 99 }, 400],
  ["POST", "/faults", { path: "rest", status: 500 }, 400],
  ["POST", "/faults", { path: "/rest" }, 400],
  ["POST", "/faults", { path: "/rest", staus: 500 }, 400],
  ["POST", "/sql", [], 400],
  ["POST", "/sessions", { email: "nobody@example.com" }, 404],
  ["POST", "/totp", { email: ada.email }, 404],
  ["GET", "/inbox?wait_ms=soon", undefined, 400],
  ["POST", "/snapshots/none/restore", undefined, 404],
  ["DELETE", "/sandboxes/none", undefined, 404],
  ["POST", "/tasks", "Status", 404],
] as const) {
  test(`${method} ${route} refuses ${JSON.stringify(body)}`, async ({
    sandbox,
  }) => {
    await expect(sandbox.control(method, route, body)).rejects.toMatchObject({
      status,
    });
  });
}
