import { expect } from "vitest";
import { signToken, testOn } from "../harness/index.js";
import {
  asha,
  call,
  claimsOf,
  EMAIL,
  notes,
  PHONE,
  SMS_PROVIDER,
} from "./api.js";

const test = testOn({
  "config.toml": `
    [auth.sessions]
    timebox = "30m"
    [auth.email]
    enable_confirmations = true
    require_current_password = true
    [auth.email.template.magic_link]
    subject = "Your code is {{ .Token }}"
    [auth.sms]
    enabled = true
    otp_length = 8
    otp_expiry = 60
    ${SMS_PROVIDER}`,
});

test("an SMS code has the length and the life that are set", async ({
  sandbox,
}) => {
  const { auth } = sandbox.anon();
  const verifyAfter = async (seconds: number) => {
    await auth.signInWithOtp({ phone: PHONE });
    const token = await sandbox.waitForCode(PHONE);
    expect(token).toMatch(/^\d{8}$/);
    await sandbox.advanceClock(seconds);
    return (await auth.verifyOtp({ phone: PHONE, token, type: "sms" })).error
      ?.code;
  };
  expect(await verifyAfter(61)).toBe("otp_expired");
  expect(await verifyAfter(30)).toBeUndefined();
});

test("a new password needs the current one, unless the user came by a recovery code", async ({
  sandbox,
}) => {
  const { auth } = await sandbox.as(await sandbox.createUser(asha));
  const change = async (password: string, current_password?: string) =>
    (await auth.updateUser({ password, current_password })).error?.code;
  expect(await change("second-Horse-7")).toBe("current_password_required");
  expect(await change("second-Horse-7", "wrong")).toBe(
    "current_password_invalid",
  );
  expect(await change("second-Horse-7", asha.password)).toBeUndefined();

  await auth.resetPasswordForEmail(EMAIL);
  const token = await sandbox.waitForCode(EMAIL);
  await auth.verifyOtp({ email: EMAIL, token, type: "recovery" });
  expect(await change("third-Horse-7")).toBeUndefined();
});

test("default mails have upstream's subjects and show no code, which the log points out", async ({
  sandbox,
}) => {
  await sandbox.anon().auth.signUp({ ...asha, email: "new@example.com" });
  await sandbox.admin().auth.admin.inviteUserByEmail("guest@example.com");
  const { auth } = await sandbox.as(await sandbox.createUser(asha));
  await auth.resetPasswordForEmail(EMAIL);
  await auth.updateUser({ email: "other@example.com" });
  const mails = (await sandbox.inbox()).reverse();
  expect(mails.map(({ subject }) => subject)).toEqual([
    "Confirm your email address",
    "You've been invited",
    "Reset your password",
    "Confirm your new email address",
    "Confirm your new email address",
  ]);
  for (const { html, code } of mails) {
    expect(code).toMatch(/^\d{6}$/);
    expect(html!.replace(/href="[^"]*"/, "")).not.toContain(code);
  }
  expect(await notes(sandbox)).toContain(
    "put {{ .Token }} in auth.email.template.recovery",
  );
});

test("a mail that shows its code gets no note", async ({ sandbox }) => {
  const { auth } = await sandbox.as(await sandbox.createUser(asha));
  await auth.signInWithOtp({ email: EMAIL });
  await auth.reauthenticate();
  const [{ subject, code }] = await sandbox.inbox();
  expect(subject).toBe(`${code} is your verification code`);
  expect(await notes(sandbox)).toBe("");
});

test("an admin token that names a session ends with that session", async ({
  sandbox,
}) => {
  const { access_token } = await sandbox.session(await sandbox.createUser());
  const token = signToken({ ...claimsOf(access_token), role: "service_role" });
  const list = () => call(sandbox, "GET /admin/users", undefined, token);
  expect((await list()).status).toBe(200);
  await sandbox.advanceClock(1801);
  expect(await list()).toMatchObject({ status: 403, code: "session_expired" });
  await call(sandbox, "POST /logout", undefined, access_token);
  expect(await list()).toMatchObject({
    status: 403,
    code: "session_not_found",
  });
});
