import { generateKeyPairSync } from "node:crypto";
import { createServerClient } from "@supabase/ssr";
import type { Sandbox } from "supabase-emulator";
import { describe, expect, onTestFinished, vi } from "vitest";
import WebSocket from "ws";
import { inEachGeneration, signToken, testOn } from "../harness/index.js";
import { asha, call, claimsOf, EMAIL, PASSWORD } from "./api.js";
import { followMail } from "./browser.js";

const users = `[[user]]\nemail = "${EMAIL}"\npassword = "${PASSWORD}"`;
const test = testOn({
  "users.toml": users,
  "config.toml": `
    [auth.sessions]
    timebox = "72h"
    inactivity_timeout = "48h"
    [auth.email]
    secure_password_change = true
    [auth.email.notification.password_changed]
    enabled = true`,
});

const HOUR = 3600;
const JWKS = "/auth/v1/.well-known/jwks.json";
const pathsAsked = async (sandbox: Sandbox) =>
  (await sandbox.requests()).map(({ path }) => path);
const signIn = (sandbox: Sandbox) =>
  call(sandbox, "POST /token?grant_type=password", asha);
const refresh = (
  sandbox: Sandbox,
  { refresh_token }: { refresh_token: string },
) => call(sandbox, "POST /token?grant_type=refresh_token", { refresh_token });

inEachGeneration(test, (test) => {
  test("signs in, checks its claims, and refreshes", async ({ sandbox }) => {
    const { auth } = sandbox.anon();
    const { data } = await auth.signInWithPassword({
      ...asha,
      email: EMAIL.toUpperCase(),
    });
    expect(data.session).toMatchObject({
      expires_in: HOUR,
      token_type: "bearer",
    });
    expect((await auth.getClaims()).data).toMatchObject({
      header: { alg: "ES256" },
      claims: { email: EMAIL },
    });
    const { session } = (await auth.refreshSession()).data;
    expect(session?.refresh_token).not.toBe(data.session?.refresh_token);
    expect(claimsOf(session?.access_token).session_id).toBe(
      claimsOf(data.session?.access_token).session_id,
    );
  });

  test("each refresh gives a new access token, even within one second", async ({
    sandbox,
  }) => {
    const session = await signIn(sandbox);
    const all = await Promise.all(
      [1, 2, 3, 4].map(() => refresh(sandbox, session)),
    );
    expect(new Set(all.map((it) => it.access_token)).size).toBe(4);
  });

  test("the signing keys are fetched once in ten minutes", async ({
    sandbox,
  }) => {
    const { access_token } = await signIn(sandbox);
    // Clients with one storage key share their cache of keys.
    const { auth } = sandbox.anon({ auth: { storageKey: sandbox.id } });
    const start = Date.now();
    onTestFinished(() => void vi.useRealTimers());
    const fetchesBy = async (seconds: number) => {
      vi.setSystemTime(start + seconds * 1000);
      expect((await auth.getClaims(access_token)).data?.claims.email).toBe(
        EMAIL,
      );
      return (await pathsAsked(sandbox)).filter((path) => path === JWKS).length;
    };
    expect([
      await fetchesBy(0),
      await fetchesBy(599),
      await fetchesBy(600),
    ]).toEqual([1, 1, 2]);
    const { headers } = await fetch(sandbox.apiUrl + JWKS);
    expect(headers.get("cache-control")).toBe("public, max-age=600");
  });

  test("a wrong password and an unknown user look alike", async ({
    sandbox,
  }) => {
    for (const login of [
      { ...asha, password: "wrong" },
      { ...asha, email: "nobody@example.com" },
    ]) {
      expect(
        (await sandbox.anon().auth.signInWithPassword(login)).error,
      ).toMatchObject({
        status: 400,
        code: "invalid_credentials",
        message: "Invalid login credentials",
      });
    }
  });

  test.for([
    ["local", 403, 200],
    ["others", 200, 403],
    ["global", 403, 403],
  ] as const)(
    "signs out with scope %s",
    async ([scope, ...expected], { sandbox }) => {
      const { auth } = sandbox.anon();
      const sessions = [
        (await auth.signInWithPassword(asha)).data.session,
        await signIn(sandbox),
      ];
      expect((await auth.signOut({ scope })).error).toBeNull();
      const answers = sessions.map(({ access_token }) =>
        call(sandbox, "GET /user", undefined, access_token),
      );
      expect((await Promise.all(answers)).map(({ status }) => status)).toEqual(
        expected,
      );
    },
  );

  test("merges metadata one level deep", async ({ sandbox }) => {
    const { auth } = await sandbox.as(EMAIL);
    await auth.updateUser({ data: { a: { x: 1 }, b: 1, c: 1 } });
    const { data } = await auth.updateUser({ data: { a: { y: 2 }, b: null } });
    expect(data.user?.user_metadata).toEqual({
      email_verified: true,
      a: { y: 2 },
      c: 1,
    });
  });

  test("a new password ends the other sessions", async ({ sandbox }) => {
    const other = await signIn(sandbox);
    const { auth } = await sandbox.as(EMAIL);
    expect((await auth.updateUser({ password: PASSWORD })).error?.code).toBe(
      "same_password",
    );
    expect(
      (await auth.updateUser({ password: "another-one" })).error,
    ).toBeNull();
    expect((await refresh(sandbox, other)).code).toBe(
      "refresh_token_not_found",
    );
    expect((await auth.getUser()).error).toBeNull();
    expect((await signIn(sandbox)).code).toBe("invalid_credentials");
    expect(await sandbox.inbox(EMAIL)).toMatchObject([
      { subject: "Your password was changed" },
    ]);
  });

  test("an old session needs a nonce to change the password", async ({
    sandbox,
  }) => {
    const { auth } = await sandbox.as(EMAIL);
    await sandbox.advanceClock(25 * HOUR);
    await auth.refreshSession();
    const change = (nonce?: string) =>
      auth.updateUser({ password: "another-one", nonce });
    expect((await change()).error?.code).toBe("reauthentication_needed");
    await auth.reauthenticate();
    expect((await change("0")).error?.code).toBe("reauthentication_not_valid");
    expect((await change(await sandbox.waitForCode(EMAIL))).error).toBeNull();
  });

  test("one link completes an email change, unless the address is taken", async ({
    sandbox,
  }) => {
    const taken = await sandbox.createUser();
    const { auth } = await sandbox.as(EMAIL);
    expect((await auth.updateUser({ email: taken.email })).error?.code).toBe(
      "email_exists",
    );
    const email = "new@example.com";
    await auth.updateUser({ email });
    const { data } = await auth.verifyOtp({
      email,
      token: await sandbox.waitForCode(email),
      type: "email_change",
    });
    expect(data.user?.email).toBe(email);
  });
});

test("a stolen refresh token revokes its family", async ({ sandbox }) => {
  const first = await signIn(sandbox);
  const second = await refresh(sandbox, first);
  const third = await refresh(sandbox, second);
  await sandbox.advanceClock(11);
  expect((await refresh(sandbox, second)).refresh_token).toBe(
    third.refresh_token,
  );
  expect(await refresh(sandbox, first)).toMatchObject({
    status: 400,
    code: "refresh_token_already_used",
  });
  await sandbox.advanceClock(11);
  expect((await refresh(sandbox, third)).code).toBe(
    "refresh_token_already_used",
  );
  expect((await refresh(sandbox, { refresh_token: "short" })).code).toBe(
    "validation_failed",
  );
});

test("sessions end when idle, and at the time box", async ({ sandbox }) => {
  const [idle, busy] = [await signIn(sandbox), await signIn(sandbox)];
  await sandbox.advanceClock(40 * HOUR);
  const renewed = await refresh(sandbox, busy);
  await sandbox.advanceClock(10 * HOUR);
  expect((await refresh(sandbox, idle)).message).toBe(
    "Invalid Refresh Token: Session Expired (Inactivity)",
  );
  await sandbox.advanceClock(30 * HOUR);
  expect((await refresh(sandbox, renewed)).message).toBe(
    "Invalid Refresh Token: Session Expired",
  );
});

test("takes only good tokens", async ({ sandbox }) => {
  const { access_token } = await signIn(sandbox);
  const claims = claimsOf(access_token);
  const user = (token: string) => call(sandbox, "GET /user", undefined, token);
  const secret = sandbox.status.jwt_secret;
  expect(await user(signToken(claims, secret))).toMatchObject({
    status: 200,
    email: EMAIL,
  });
  for (const token of [
    signToken(claims, "guess"),
    signToken(claims, ""),
    "text",
    sandbox.anonKey,
  ])
    expect(await user(token)).toMatchObject({ status: 403, code: "bad_jwt" });
  expect(
    (await user(signToken({ ...claims, sub: claims.session_id }, secret))).code,
  ).toBe("user_not_found");
  expect((await fetch(`${sandbox.apiUrl}/auth/v1/user`)).status).toBe(401);
  const promotion = await call(
    sandbox,
    "PUT /user",
    { app_metadata: { admin: true } },
    access_token,
  );
  expect(promotion).toMatchObject({ status: 403, code: "not_admin" });
  await sandbox.advanceClock(HOUR + 1);
  expect((await user(access_token)).message).toMatch(/token is expired$/);
});

test("@supabase/ssr carries a PKCE sign-in through cookies", async ({
  sandbox,
}) => {
  const jar = new Map<string, string>();
  const nextRequest = () =>
    createServerClient(sandbox.apiUrl, sandbox.anonKey, {
      realtime: { transport: WebSocket as never },
      cookies: {
        getAll: () => [...jar].map(([name, value]) => ({ name, value })),
        setAll: (cookies) =>
          cookies.forEach(({ name, value }) =>
            value ? jar.set(name, value) : jar.delete(name),
          ),
      },
    }).auth;
  await nextRequest().signInWithOtp({ email: EMAIL });
  const code = (await followMail(sandbox, EMAIL)).searchParams.get("code")!;
  expect((await nextRequest().exchangeCodeForSession(code)).error).toBeNull();
  await expect
    .poll(async () => (await nextRequest().getUser()).data.user?.email)
    .toBe(EMAIL);
  await nextRequest().signOut();
  expect((await nextRequest().getUser()).data.user).toBeNull();
});

describe("with the project's own signing key", () => {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  const key = {
    ...privateKey.export({ format: "jwk" }),
    kid: "own",
    alg: "ES256",
  };
  const test = testOn({
    "users.toml": users,
    "config.toml": `[auth]\nsigning_keys_path = "./keys.json"`,
    "keys.json": JSON.stringify([key]),
  });

  test("the client verifies tokens against the JWKS", async ({ sandbox }) => {
    const { auth } = await sandbox.as(EMAIL);
    expect((await auth.getClaims()).data).toMatchObject({
      header: { kid: "own" },
      claims: { email: EMAIL },
    });
    // Without a matching key, the client would go on to ask /user.
    expect((await pathsAsked(sandbox))[0]).toBe(JWKS);
  });
});
