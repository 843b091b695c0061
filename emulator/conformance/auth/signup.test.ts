import { describe, expect } from "vitest";
import { inEachGeneration, testOn } from "../harness/index.js";
import {
  asha,
  call,
  claimsOf,
  EMAIL,
  PASSWORD,
  PHONE,
  SMS_PROVIDER,
} from "./api.js";
import { followMail, fragment } from "./browser.js";

describe("with the default settings", () => {
  const test = testOn({
    "migrations/1_profiles.sql": `
      create table profiles (id uuid primary key references auth.users, name text not null, role_seen text);
      create function add_profile() returns trigger language plpgsql security definer as $$
      begin
        if new.raw_user_meta_data ? 'name' then
          insert into public.profiles values (new.id, nullif(new.raw_user_meta_data ->> 'name', ''), new.role);
        end if;
        return new;
      end $$;
      create trigger add_profile after insert on auth.users for each row execute function add_profile();`,
  });

  inEachGeneration(test, (test) => {
    test("signs up and in at once", async ({ sandbox }) => {
      const { data, error } = await sandbox.anon().auth.signUp({
        email: "Asha@Example.com",
        password: PASSWORD,
        options: { data: { name: "Asha" } },
      });
      expect(error).toBeNull();
      const id = data.user!.id;
      expect(data.user).toMatchObject({
        email: EMAIL,
        phone: "",
        role: "authenticated",
        is_anonymous: false,
        app_metadata: { provider: "email", providers: ["email"] },
        user_metadata: {
          name: "Asha",
          sub: id,
          email: EMAIL,
          email_verified: true,
          phone_verified: false,
        },
        identities: [{ id, user_id: id, provider: "email", email: EMAIL }],
      });
      expect(claimsOf(data.session?.access_token)).toMatchObject({
        sub: id,
        aud: "authenticated",
        role: "authenticated",
        aal: "aal1",
        amr: [{ method: "password" }],
      });
      expect(await sandbox.sql("select * from profiles")).toEqual([
        { id, name: "Asha", role_seen: "" },
      ]);
      expect(await sandbox.inbox()).toEqual([]);
    });

    test("refuses a taken address and a weak password", async ({ sandbox }) => {
      await sandbox.createUser(asha);
      const { auth } = sandbox.anon();
      expect((await auth.signUp(asha)).error).toMatchObject({
        status: 422,
        code: "user_already_exists",
      });
      expect(
        (await auth.signUp({ ...asha, password: "abc" })).error,
      ).toMatchObject({
        name: "AuthWeakPasswordError",
        message: "Password should be at least 6 characters.",
        reasons: ["length"],
      });
    });

    test("a failing trigger leaves no user", async ({ sandbox }) => {
      const { error } = await sandbox
        .anon()
        .auth.signUp({ ...asha, options: { data: { name: "" } } });
      expect(error).toMatchObject({
        status: 500,
        message: "Database error saving new user",
      });
      expect(await sandbox.sql("select id from auth.users")).toEqual([]);
    });
  });

  test.for([
    ["not JSON", "{", 400, "bad_json"],
    ["a list", [], 400, "bad_json"],
    ["a number for an address", { email: 1 }, 400, "bad_json"],
    ["no password", { email: EMAIL }, 400, "validation_failed"],
    [
      "a 73-byte password",
      { email: EMAIL, password: "x".repeat(73) },
      400,
      "validation_failed",
    ],
    ["a bad address", { ...asha, email: "asha" }, 400, "validation_failed"],
    ["two addresses", { ...asha, phone: PHONE }, 400, "validation_failed"],
    [
      "half of PKCE",
      { ...asha, code_challenge_method: "s256" },
      400,
      "validation_failed",
    ],
    [
      "a phone",
      { phone: PHONE, password: PASSWORD },
      400,
      "phone_provider_disabled",
    ],
    ["no address", {}, 422, "anonymous_provider_disabled"],
  ])("refuses %s", async ([, body, status, code], { sandbox }) => {
    expect(await call(sandbox, "POST /signup", body)).toMatchObject({
      status,
      code,
    });
    expect(await sandbox.sql("select id from auth.users")).toEqual([]);
  });

  test("answers in the first error format without the version header", async ({
    sandbox,
  }) => {
    const signUp = async (body: object) => {
      const url = `${sandbox.apiUrl}/auth/v1/signup`;
      return (
        await fetch(url, { method: "POST", body: JSON.stringify(body) })
      ).json();
    };
    expect(await signUp({ email: EMAIL })).toEqual({
      code: 400,
      error_code: "validation_failed",
      msg: "Signup requires a valid password",
    });
    expect(await signUp({ ...asha, data: { name: "" } })).toMatchObject({
      code: "23502",
    });
  });

  test("describes itself", async ({ sandbox }) => {
    expect(await call(sandbox, "GET /health")).toMatchObject({
      status: 200,
      name: "GoTrue",
    });
    expect(await call(sandbox, "GET /settings")).toMatchObject({
      external: { email: true, phone: false, google: false },
      mailer_autoconfirm: true,
      saml_enabled: false,
    });
    const { keys } = await call(sandbox, "GET /.well-known/jwks.json");
    expect(keys).toMatchObject([{ alg: "ES256" }]);
    expect(keys[0]).not.toHaveProperty("d");
    const { jwks_uri } = await call(
      sandbox,
      "GET /.well-known/openid-configuration",
    );
    expect((await fetch(jwks_uri)).status).toBe(200);
  });

  test.for([
    ["GET /authorize?provider=google", 400, "validation_failed"],
    ["POST /sso", 404, "saml_provider_disabled"],
    ["POST /token?grant_type=web3", 422, "web3_provider_disabled"],
    ["POST /token?grant_type=magic", 400, "invalid_credentials"],
    ["POST /passkeys/authentication/options", 404, "passkey_disabled"],
    ["GET /oauth/authorize", 404, "feature_disabled"],
  ] as const)("%s is off", async ([route, status, code], { sandbox }) => {
    expect(await call(sandbox, route)).toMatchObject({ status, code });
  });
});

describe("with confirmations", () => {
  const test = testOn({
    "config.toml": `
      [auth]
      enable_anonymous_sign_ins = true
      minimum_password_length = 8
      password_requirements = "lower_upper_letters_digits"
      [auth.email]
      enable_confirmations = true
      [auth.email.template.confirmation]
      subject = "Welcome, {{ .Data.name }}"
      content_path = "./supabase/confirm.html"
      [auth.sms]
      enable_signup = true
      enable_confirmations = true
      template = "Code {{ .Code }}"
      [auth.sms.test_otp]
      911111111111 = "424242"
      ${SMS_PROVIDER}`,
    "confirm.html": `<p>Hello {{ .Data.name }}</p><a href="{{ .ConfirmationURL }}">Confirm</a>`,
  });

  inEachGeneration(test, (test) => {
    test("an address is confirmed by its link, once", async ({ sandbox }) => {
      const { auth } = sandbox.anon();
      const { data } = await auth.signUp({
        ...asha,
        options: { data: { name: "<b>Asha</b>" } },
      });
      expect(data).toMatchObject({ session: null, user: { email: EMAIL } });
      expect((await auth.signInWithPassword(asha)).error?.code).toBe(
        "email_not_confirmed",
      );
      const [mail] = await sandbox.inbox(EMAIL);
      expect(mail?.subject).toBe("Welcome, <b>Asha</b>");
      expect(mail?.html).toContain("Hello &lt;b&gt;Asha&lt;/b&gt;");
      expect(fragment(await followMail(sandbox, EMAIL))).toMatchObject({
        type: "signup",
        token_type: "bearer",
      });
      expect((await auth.signInWithPassword(asha)).error).toBeNull();
      const again = await auth.verifyOtp({
        email: EMAIL,
        token: mail!.code!,
        type: "signup",
      });
      expect(again.error).toMatchObject({ status: 403, code: "otp_expired" });
    });

    test("resending waits, and replaces the code", async ({ sandbox }) => {
      const { auth } = sandbox.anon();
      await auth.signUp(asha);
      const first = await sandbox.waitForCode(EMAIL);
      await sandbox.advanceClock(2);
      expect(
        (await auth.resend({ type: "signup", email: EMAIL })).error,
      ).toBeNull();
      await sandbox.setClock(
        new Date((await sandbox.now()).getTime() - 60_000),
      );
      expect(
        (await auth.resend({ type: "signup", email: EMAIL })).error,
      ).toMatchObject({
        status: 429,
        code: "over_email_send_rate_limit",
      });
      const verify = (token: string) =>
        auth.verifyOtp({ email: EMAIL, token, type: "email" });
      expect((await verify(first)).error?.code).toBe("otp_expired");
      expect((await verify(await sandbox.waitForCode(EMAIL))).error).toBeNull();
    });

    test("a taken address gets a made-up user", async ({ sandbox }) => {
      const { id } = await sandbox.createUser(asha);
      const { data } = await sandbox.anon().auth.signUp(asha);
      expect(data.user).toMatchObject({
        email: EMAIL,
        role: "",
        identities: [],
      });
      expect(data.user?.id).not.toBe(id);
    });

    test("a phone is confirmed by its code", async ({ sandbox }) => {
      const { auth } = sandbox.anon();
      const login = { phone: `+${PHONE}`, password: PASSWORD };
      await auth.signUp(login);
      expect((await auth.signInWithPassword(login)).error?.code).toBe(
        "phone_not_confirmed",
      );
      await sandbox.advanceClock(6);
      await auth.resend({ type: "sms", phone: PHONE });
      const { text, code } = await sandbox.waitForMessage(PHONE);
      expect(text).toBe(`Code ${code}`);
      expect(
        (await auth.verifyOtp({ phone: PHONE, token: code!, type: "sms" }))
          .error,
      ).toBeNull();
      expect((await auth.signInWithPassword(login)).data.user?.phone).toBe(
        PHONE,
      );
    });

    test("a test number has a fixed code", async ({ sandbox }) => {
      const { auth } = sandbox.anon();
      const phone = "911111111111";
      await auth.signInWithOtp({ phone });
      expect(
        (await auth.verifyOtp({ phone, token: "000000", type: "sms" })).error
          ?.code,
      ).toBe("otp_expired");
      expect(
        (await auth.verifyOtp({ phone, token: "424242", type: "sms" })).data
          .user?.phone,
      ).toBe(phone);
    });

    test("an anonymous user becomes permanent", async ({ sandbox }) => {
      const { auth } = sandbox.anon();
      const { data } = await auth.signInAnonymously();
      expect(claimsOf(data.session?.access_token)).toMatchObject({
        is_anonymous: true,
        amr: [{ method: "anonymous" }],
      });
      await auth.updateUser({ email: EMAIL });
      await followMail(sandbox, EMAIL);
      expect((await auth.getUser()).data.user).toMatchObject({
        id: data.user?.id,
        email: EMAIL,
        is_anonymous: false,
      });
    });

    test("an email change needs both links", async ({ sandbox }) => {
      const { auth } = await sandbox.as(await sandbox.createUser(asha));
      const next = "asha.rao@example.com";
      expect((await auth.updateUser({ email: next })).data.user).toMatchObject({
        email: EMAIL,
        new_email: next,
      });
      expect(fragment(await followMail(sandbox, next)).message).toMatch(
        /other email/,
      );
      expect((await auth.getUser()).data.user?.email).toBe(EMAIL);
      expect(fragment(await followMail(sandbox, EMAIL)).type).toBe(
        "email_change",
      );
      expect((await auth.getUser()).data.user).toMatchObject({
        email: next,
        identities: [{ email: next }],
      });
    });

    test("a phone change needs its code", async ({ sandbox }) => {
      const { auth } = await sandbox.as(await sandbox.createUser(asha));
      expect((await auth.updateUser({ phone: PHONE })).data.user).toMatchObject(
        { phone: "", new_phone: PHONE },
      );
      const token = await sandbox.waitForCode(PHONE);
      const { data } = await auth.verifyOtp({
        phone: PHONE,
        token,
        type: "phone_change",
      });
      expect(data.user).toMatchObject({
        phone: PHONE,
        app_metadata: { providers: ["email", "phone"] },
      });
    });

    test("gives every reason why a password is weak", async ({ sandbox }) => {
      const { error } = await sandbox
        .anon()
        .auth.signUp({ ...asha, password: "simple" });
      expect(error).toMatchObject({ reasons: ["length", "characters"] });
    });
  });

  test("a trigger that confirms new users stops the mail", async ({
    sandbox,
  }) => {
    await sandbox.sql(`create function confirm() returns trigger language plpgsql as
      $$ begin new.email_confirmed_at := now(); return new; end $$`);
    await sandbox.sql(
      "create trigger confirm before insert on auth.users for each row execute function confirm()",
    );
    expect(
      (await sandbox.anon().auth.signUp(asha)).data.session,
    ).not.toBeNull();
    expect(await sandbox.inbox()).toEqual([]);
  });
});

describe("when closed", () => {
  const test = testOn({
    "config.toml":
      "[auth]\nenable_signup = false\n[auth.captcha]\nenabled = true",
  });

  test("wants a captcha token, then refuses new users", async ({ sandbox }) => {
    const { auth } = sandbox.anon();
    const options = { captchaToken: "any" };
    expect((await auth.signUp(asha)).error?.code).toBe("captcha_failed");
    expect((await auth.signUp({ ...asha, options })).error?.code).toBe(
      "signup_disabled",
    );
    expect(
      (await auth.signInWithOtp({ email: EMAIL, options })).error?.code,
    ).toBe("signup_disabled");
  });
});
