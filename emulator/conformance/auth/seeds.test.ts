import { expect, test as plainTest } from "vitest";
import { testOn, Workspace } from "../harness/index.js";
import { asha, call, claimsOf, EMAIL, notes, PASSWORD } from "./api.js";

const SECRET = "JBSWY3DPEHPK3PXP";
const byHand = { email: "hand@example.com", password: PASSWORD };

const test = testOn({
  "config.toml": "[auth.mfa.totp]\nverify_enabled = true",
  "users.toml": `
    [[user]]
    id = "11111111-1111-4111-8111-111111111111"
    email = "${EMAIL}"
    password = "${PASSWORD}"
    user_metadata = { name = "Asha" }
    app_metadata = { plan = "pro" }
    totp_secret = "${SECRET}"

    [[user]]
    email = "waiting@example.com"
    password = "${PASSWORD}"
    confirmed = false`,
  "seed.sql": `
    insert into auth.users (
      instance_id, id, aud, role, email, encrypted_password, email_confirmed_at, created_at, updated_at,
      confirmation_token, recovery_token, email_change, email_change_token_new
    ) values (
      '00000000-0000-0000-0000-000000000000', gen_random_uuid(), 'authenticated', 'authenticated',
      '${byHand.email}', crypt('${PASSWORD}', gen_salt('bf')), now(), now(), now(), '', '', '', ''
    );`,
});

test("users.toml gives passwords, metadata and a factor", async ({
  sandbox,
}) => {
  const { auth } = sandbox.anon();
  const waiting = await auth.signInWithPassword({
    ...asha,
    email: "waiting@example.com",
  });
  expect(waiting.error?.code).toBe("email_not_confirmed");
  const { user } = (await auth.signInWithPassword(asha)).data;
  expect(user).toMatchObject({
    id: "11111111-1111-4111-8111-111111111111",
    user_metadata: { name: "Asha" },
    app_metadata: { plan: "pro" },
  });
  const code = await sandbox.totp({ secret: SECRET });
  const { data } = await auth.mfa.challengeAndVerify({
    factorId: user!.factors![0]!.id,
    code,
  });
  expect(claimsOf(data?.access_token).aal).toBe("aal2");
});

test("SQL's crypt() can check a stored password", async ({ sandbox }) => {
  const check =
    "select encrypted_password = crypt($2, encrypted_password) as ok from auth.users where email = $1";
  expect(await sandbox.sql(check, [EMAIL, PASSWORD])).toEqual([{ ok: true }]);
});

test("a hand-inserted user signs in", async ({ sandbox }) => {
  expect(
    (await sandbox.anon().auth.signInWithPassword(byHand)).data.user,
  ).toMatchObject({ identities: [] });
});

test.for([
  ["confirmation_token", 500, "Database error querying schema"],
  ["email_change", 500, "Database error querying schema"],
  ["created_at", 500, "Database error querying schema"],
  ["instance_id", 400, "Invalid login credentials"],
  ["aud", 400, "Invalid login credentials"],
  ["encrypted_password", 400, "Invalid login credentials"],
  ["email_confirmed_at", 400, "Email not confirmed"],
] as const)(
  "the log names a NULL %s",
  async ([column, status, message], { sandbox }) => {
    await sandbox.sql(
      `update auth.users set ${column} = null where email = $1`,
      [byHand.email],
    );
    expect(
      await call(sandbox, "POST /token?grant_type=password", byHand),
    ).toMatchObject({ status, message });
    expect(await notes(sandbox)).toContain(`auth.users.${column}`);
  },
);

plainTest.for([
  [`email = "asha"`, "invalid format"],
  [`email = "${EMAIL}"\ntotp_secret = "1!"`, "base32"],
  [`emial = "${EMAIL}"`, "emial"],
] as const)(
  "check explains a fault in users.toml: %s",
  async ([user, explanation]) => {
    const { code, stdout, stderr } = await new Workspace({
      "users.toml": `[[user]]\n${user}`,
    }).run(["check"]);
    expect(code).toBe(1);
    expect(stdout + stderr).toMatch(new RegExp(`users.toml[^]*${explanation}`));
  },
);
