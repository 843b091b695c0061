import { expect } from "vitest";
import { inEachGeneration, testOn } from "../harness/index.js";
import { asha, call, claimsOf, EMAIL, notes } from "./api.js";
import { followMail, fragment, redirectOf } from "./browser.js";

const test = testOn({
  "config.toml": `
    [auth]
    site_url = "http://site.test"
    additional_redirect_urls = ["https://*.preview.test/**"]`,
});
const pkce = { auth: { flowType: "pkce" } } as const;

inEachGeneration(test, (test) => {
  test("a magic link signs up a new address", async ({ sandbox }) => {
    const { auth } = sandbox.anon();
    const closed = await auth.signInWithOtp({
      email: EMAIL,
      options: { shouldCreateUser: false },
    });
    expect(closed.error).toMatchObject({ status: 422, code: "otp_disabled" });
    await auth.signInWithOtp({
      email: EMAIL,
      options: { data: { plan: "pro" } },
    });
    const { subject, link } = await sandbox.waitForMessage(EMAIL);
    expect(subject).toBe("Your sign-in link");
    expect(
      claimsOf(fragment(await redirectOf(link!)).access_token),
    ).toMatchObject({
      email: EMAIL,
      amr: [{ method: "otp" }],
      user_metadata: { plan: "pro" },
    });
    expect(fragment(await redirectOf(link!))).toMatchObject({
      error: "access_denied",
      error_code: "otp_expired",
    });
  });

  test("a code works once, and only for its address and its hour", async ({
    sandbox,
  }) => {
    const { auth } = sandbox.anon();
    const other = await sandbox.createUser();
    const verify = async (token: string, email = EMAIL) =>
      (await auth.verifyOtp({ email, token, type: "email" })).error?.code;
    await auth.signInWithOtp({ email: EMAIL });
    const stale = await sandbox.waitForCode(EMAIL);
    await sandbox.advanceClock(3601);
    expect(await verify(stale)).toBe("otp_expired");
    await auth.signInWithOtp({ email: EMAIL });
    const code = await sandbox.waitForCode(EMAIL);
    expect(await verify(code, other.email)).toBe("otp_expired");
    expect(await verify(code)).toBeUndefined();
    expect(await verify(code)).toBe("otp_expired");
  });

  test("recovery by token hash sets a new password", async ({ sandbox }) => {
    const { auth } = sandbox.anon();
    expect((await auth.resetPasswordForEmail(EMAIL)).error).toBeNull();
    expect(await sandbox.inbox()).toEqual([]);
    await sandbox.createUser(asha);
    await auth.resetPasswordForEmail(EMAIL);
    const token_hash = new URL(
      await sandbox.waitForLink(EMAIL),
    ).searchParams.get("token")!;
    expect(
      (await auth.verifyOtp({ token_hash, type: "signup" })).error?.code,
    ).toBe("otp_expired");
    await auth.verifyOtp({ token_hash, type: "recovery" });
    await auth.updateUser({ password: "a-new-password" });
    expect(
      (await auth.signInWithPassword({ ...asha, password: "a-new-password" }))
        .error,
    ).toBeNull();
  });

  test("PKCE gives a code that only the asker can exchange", async ({
    sandbox,
  }) => {
    await sandbox.createUser(asha);
    const { auth } = sandbox.anon(pkce);
    await auth.resetPasswordForEmail(EMAIL, {
      redirectTo: "http://site.test/reset?next=/a",
    });
    const back = await followMail(sandbox, EMAIL);
    expect([back.pathname, back.searchParams.get("next"), back.hash]).toEqual([
      "/reset",
      "/a",
      "",
    ]);
    const auth_code = back.searchParams.get("code")!;
    const guess = () =>
      call(sandbox, "POST /token?grant_type=pkce", {
        auth_code,
        code_verifier: "guess",
      });
    expect(await guess()).toMatchObject({
      status: 400,
      code: "bad_code_verifier",
    });
    const { data } = await auth.exchangeCodeForSession(auth_code);
    expect(claimsOf(data.session?.access_token).amr).toMatchObject([
      { method: "recovery" },
    ]);
    expect(await guess()).toMatchObject({
      status: 404,
      code: "flow_state_not_found",
    });
  });

  test("a PKCE code expires after five minutes", async ({ sandbox }) => {
    const { auth } = sandbox.anon(pkce);
    await auth.signInWithOtp({ email: EMAIL });
    const code = (await followMail(sandbox, EMAIL)).searchParams.get("code")!;
    await sandbox.advanceClock(301);
    expect((await auth.exchangeCodeForSession(code)).error?.code).toBe(
      "flow_state_expired",
    );
  });
});

test.for([
  ["https://pr-1.preview.test/a/b", "https://pr-1.preview.test"],
  ["http://127.0.0.1:5173/", "http://127.0.0.1:5173"],
  ["http://localhost:5173/", "http://site.test"],
  ["https://other.test/", "http://site.test"],
] as const)(
  "a redirect to %s leads to %s",
  async ([emailRedirectTo, origin], { sandbox }) => {
    await sandbox
      .anon()
      .auth.signInWithOtp({ email: EMAIL, options: { emailRedirectTo } });
    expect((await followMail(sandbox, EMAIL)).origin).toBe(origin);
    expect((await notes(sandbox)).includes("additional_redirect_urls")).toBe(
      !emailRedirectTo.startsWith(origin),
    );
  },
);

test.for([
  ["POST /otp", {}],
  ["POST /otp", { email: EMAIL, channel: "sms" }],
  ["POST /recover", {}],
  ["POST /resend", { type: "recovery", email: EMAIL }],
  ["POST /resend", { type: "signup" }],
  ["POST /verify", { token: "123456", email: EMAIL }],
  ["POST /verify", { type: "email", token: "123456" }],
  ["POST /verify", { type: "email", token_hash: "abc", email: EMAIL }],
  ["GET /verify?type=signup", undefined],
] as const)("%s refuses %o", async ([route, body], { sandbox }) => {
  expect(await call(sandbox, route, body)).toMatchObject({
    status: 400,
    code: "validation_failed",
  });
});

test("the older magic link route sends the same mail", async ({ sandbox }) => {
  await call(sandbox, "POST /magiclink", { email: EMAIL });
  expect(fragment(await followMail(sandbox, EMAIL)).type).toBe("magiclink");
});
