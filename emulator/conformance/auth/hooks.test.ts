import { expect } from "vitest";
import { testOn } from "../harness/index.js";
import {
  asha,
  call,
  claimsOf,
  EMAIL,
  notes,
  PHONE,
  SMS_PROVIDER,
} from "./api.js";

const hooks = [
  "custom_access_token",
  "before_user_created",
  "send_email",
  "send_sms",
  "password_verification_attempt",
  "mfa_verification_attempt",
];

// Each hook logs its input, and gives what a test has put in `answers`.
const hook = (name: string) => `
  create function ${name}(event jsonb) returns jsonb language plpgsql as $$
  begin
    insert into public.calls values ('${name}', event);
    return coalesce((select output from public.answers where hook = '${name}'), event);
  end $$;`;

const test = testOn({
  "config.toml": `
    [auth.mfa.totp]
    verify_enabled = true
    [auth.sms]
    enable_signup = true
    ${SMS_PROVIDER}
    ${hooks.map((name) => `[auth.hook.${name}]\nenabled = true\nuri = "pg-functions://postgres/public/${name}"`).join("\n")}`,
  "migrations/1_hooks.sql": `
    create table calls (hook text, event jsonb);
    create table answers (hook text, output jsonb);
    grant usage on schema public to supabase_auth_admin;
    grant all on calls, answers to supabase_auth_admin;
    ${hooks.map(hook).join("\n")}`,
});

const ANSWER = "insert into answers values ($1, $2)";
const CALLS = "select event from calls where hook = $1";

test("the token hook rewrites claims, on refresh too", async ({ sandbox }) => {
  const { auth } = sandbox.anon();
  const claims = claimsOf((await auth.signUp(asha)).data.session?.access_token);
  await sandbox.sql(ANSWER, [
    "custom_access_token",
    JSON.stringify({ claims: { ...claims, team: 7 } }),
  ]);
  expect(
    claimsOf((await auth.refreshSession()).data.session?.access_token).team,
  ).toBe(7);
  expect(await sandbox.sql(CALLS, ["custom_access_token"])).toMatchObject([
    { event: { user_id: claims.sub, authentication_method: "password" } },
    { event: { authentication_method: "token_refresh" } },
  ]);
});

test("the token hook must keep the required claims", async ({ sandbox }) => {
  await sandbox.sql(ANSWER, ["custom_access_token", '{"claims": {}}']);
  expect(await call(sandbox, "POST /signup", asha)).toMatchObject({
    status: 500,
    message: expect.stringContaining("session_id is required"),
  });
});

test("a hook that lacks a grant fails, and the log says which", async ({
  sandbox,
}) => {
  await sandbox.sql("revoke all on answers from supabase_auth_admin");
  expect((await call(sandbox, "POST /signup", asha)).message).toBe(
    "Error running hook URI: pg-functions://postgres/public/before_user_created",
  );
  expect(await notes(sandbox)).toContain("permission denied for table answers");
});

test("a hook can refuse a new user", async ({ sandbox }) => {
  await sandbox.sql(ANSWER, [
    "before_user_created",
    '{"error": {"http_code": 403, "message": "Staff only"}}',
  ]);
  expect((await sandbox.anon().auth.signUp(asha)).error).toMatchObject({
    status: 403,
    message: "Staff only",
  });
  expect(await sandbox.sql("select id from auth.users")).toEqual([]);
});

test("mail and SMS go to their hooks instead of the inbox", async ({
  sandbox,
}) => {
  const { auth } = sandbox.anon();
  await auth.signInWithOtp({ email: EMAIL });
  await auth.signInWithOtp({ phone: PHONE });
  const [codes] = await sandbox.sql<{ mail: string; sms: string }>(
    "select max(event #>> '{email_data,token}') as mail, max(event #>> '{sms,otp}') as sms from calls",
  );
  expect(
    (await auth.verifyOtp({ email: EMAIL, token: codes!.mail, type: "email" }))
      .error,
  ).toBeNull();
  expect(
    (await auth.verifyOtp({ phone: PHONE, token: codes!.sms, type: "sms" }))
      .error,
  ).toBeNull();
  expect(await sandbox.inbox()).toEqual([]);
});

test("the password hook keeps count of failures, and can reject", async ({
  sandbox,
}) => {
  await sandbox.createUser(asha);
  const { auth } = sandbox.anon();
  await auth.signInWithPassword({ ...asha, password: "wrong" });
  await sandbox.sql(ANSWER, [
    "password_verification_attempt",
    '{"decision": "reject", "message": "Locked"}',
  ]);
  expect((await auth.signInWithPassword(asha)).error).toMatchObject({
    status: 400,
    message: "Locked",
  });
  expect(
    await sandbox.sql(CALLS, ["password_verification_attempt"]),
  ).toMatchObject([{ event: { valid: false } }, { event: { valid: true } }]);
});

test("a rejection by the MFA hook signs the user out", async ({ sandbox }) => {
  const user = await sandbox.createUser({ totp: true });
  const { mfa } = (await sandbox.as(user)).auth;
  await sandbox.sql(ANSWER, [
    "mfa_verification_attempt",
    '{"decision": "reject"}',
  ]);
  const factorId = (await mfa.listFactors()).data!.totp[0]!.id;
  const { error } = await mfa.challengeAndVerify({
    factorId,
    code: await sandbox.totp(user),
  });
  expect(error).toMatchObject({
    status: 403,
    code: "mfa_verification_rejected",
  });
  expect(await sandbox.sql("select id from auth.sessions")).toEqual([]);
});
