import type { Sandbox } from "supabase-emulator";
import { expect } from "vitest";
import {
  asha,
  call,
  EMAIL,
  PASSWORD,
  PHONE,
  SMS_PROVIDER,
} from "../auth/api.js";
import { choose, followMail, fragment, redirectOf } from "../auth/browser.js";
import { testOn } from "../harness/index.js";
import { value } from "../wire/client.js";
import { fifty, holding, tally, waiting } from "./gates.js";

const test = testOn({
  "config.toml": `
    [auth.sms]
    enable_signup = true
    ${SMS_PROVIDER}
    [auth.mfa]
    totp = { enroll_enabled = true, verify_enabled = true }
    [auth.external.github]
    enabled = true`,
});

/** Each flow writes the audit log after it has judged its proof. */
const AUDIT_LOG = "lock table auth.audit_log_entries";

async function count(sandbox: Sandbox, table: string) {
  return (await sandbox.sql(`select from auth.${table}`)).length;
}

test("every use of one refresh token gets the same new token", async ({
  sandbox,
}) => {
  const { refresh_token } = await sandbox.session(await sandbox.createUser());
  const answers = await fifty(sandbox.dbUrl, AUDIT_LOG, () =>
    sandbox.anon().auth.refreshSession({ refresh_token }),
  );
  expect(tally(answers)).toEqual({ ok: 50 });
  const tokens = new Set(
    answers.map(({ data }) => data.session?.refresh_token),
  );
  expect(
    await sandbox.sql(
      "select token, parent from auth.refresh_tokens where not revoked",
    ),
  ).toEqual([...tokens].map((token) => ({ token, parent: refresh_token })));
  expect(tokens.size).toBe(1);
});

test("a refresh gives up on a session that stays locked", async ({
  sandbox,
}) => {
  const { refresh_token } = await sandbox.session(await sandbox.createUser());
  await holding(sandbox.dbUrl, "select from auth.sessions for update");
  expect(
    await call(sandbox, "POST /token?grant_type=refresh_token", {
      refresh_token,
    }),
  ).toMatchObject({ status: 409, code: "conflict" });
});

test.for(["code", "link"])(
  "a one-time %s has one winner",
  async (kind, { sandbox }) => {
    await sandbox.createUser(asha);
    const { data } = await sandbox
      .admin()
      .auth.admin.generateLink({ type: "magiclink", email: EMAIL });
    const { email_otp, hashed_token } = data.properties!;
    const proof =
      kind === "code"
        ? { email: EMAIL, token: email_otp }
        : { token_hash: hashed_token };
    const answers = await fifty(sandbox.dbUrl, AUDIT_LOG, () =>
      sandbox.anon().auth.verifyOtp({ type: "email", ...proof }),
    );
    expect(tally(answers)).toEqual({ ok: 1, otp_expired: 49 });
    expect(await count(sandbox, "sessions")).toBe(1);
  },
);

test("a PKCE code has one winner", async ({ sandbox }) => {
  const code_verifier = "v".repeat(43);
  await sandbox.createUser(asha);
  await call(sandbox, "POST /otp", {
    email: EMAIL,
    code_challenge: code_verifier,
    code_challenge_method: "plain",
  });
  const auth_code = (await followMail(sandbox, EMAIL)).searchParams.get("code");
  const answers = await fifty(sandbox.dbUrl, AUDIT_LOG, async () => {
    const answer = await call(sandbox, "POST /token?grant_type=pkce", {
      auth_code,
      code_verifier,
    });
    return { error: answer.status === 200 ? null : answer };
  });
  expect(tally(answers)).toEqual({ ok: 1, flow_state_not_found: 49 });
  expect(await count(sandbox, "sessions")).toBe(1);
});

test("an MFA challenge has one winner", async ({ sandbox }) => {
  const session = await sandbox.session(await sandbox.createUser(asha));
  const post = (path: string, body = {}) =>
    call(sandbox, `POST /factors${path}`, body, session.access_token);
  const { id, totp } = await post("", { factor_type: "totp" });
  const challenge_id = (await post(`/${id}/challenge`)).id;
  const code = await sandbox.totp(totp);
  const answers = await fifty(sandbox.dbUrl, AUDIT_LOG, async () => {
    const answer = await post(`/${id}/verify`, { challenge_id, code });
    return { error: answer.status === 200 ? null : answer };
  });
  expect(tally(answers)).toEqual({ ok: 1, mfa_ip_address_mismatch: 49 });
  expect(await count(sandbox, "refresh_tokens where not revoked")).toBe(1);
});

test.for([{ email: EMAIL }, { phone: PHONE }])(
  "sign-ups for %o make one user",
  async (address, { sandbox }) => {
    const answers = await fifty(sandbox.dbUrl, AUDIT_LOG, () =>
      sandbox.anon().auth.signUp({ ...address, password: PASSWORD }),
    );
    expect(tally(answers)).toEqual({ ok: 1, user_already_exists: 49 });
    expect(await count(sandbox, "users")).toBe(1);
  },
);

test("first sign-ins with one provider account make one user", async ({
  sandbox,
}) => {
  const authorize = `${sandbox.apiUrl}/auth/v1/authorize?provider=github`;
  const pages = await Promise.all(
    Array.from({ length: 50 }, () => redirectOf(authorize)),
  );
  const urls = await fifty(sandbox.dbUrl, AUDIT_LOG, (at) =>
    choose(pages[at]!.href, { email: EMAIL }),
  );
  expect(urls.filter((url) => !fragment(url).access_token)).toEqual([]);
  expect(await count(sandbox, "identities")).toBe(1);
});

test("changes of one user's metadata all stay", async ({ sandbox }) => {
  const { id } = await sandbox.createUser();
  const { admin } = sandbox.admin().auth;
  await fifty(sandbox.dbUrl, AUDIT_LOG, (at) =>
    admin.updateUserById(id, { user_metadata: { [`key${at}`]: at } }),
  );
  const keys = Object.keys(
    (await admin.getUserById(id)).data.user!.user_metadata,
  );
  expect(keys.filter((key) => key.startsWith("key"))).toHaveLength(50);
});

test("a sign-in and a refresh that wait for their user's deletion are refused", async ({
  sandbox,
}) => {
  const { refresh_token } = await sandbox.session(
    await sandbox.createUser(asha),
  );
  const gate = await holding(
    sandbox.dbUrl,
    "delete from auth.users where true",
  );
  const answers = Promise.all([
    sandbox.anon().auth.signInWithPassword(asha),
    sandbox.anon().auth.refreshSession({ refresh_token }),
  ]);
  await waiting(gate, 2);
  await gate.query("commit");
  expect(tally(await answers)).toEqual({
    invalid_credentials: 1,
    refresh_token_not_found: 1,
  });
});

test("a user signs in while an open transaction refers to them", async ({
  sandbox,
}) => {
  const { id } = await sandbox.createUser(asha);
  await sandbox.sql("create table deeds (owner uuid references auth.users)");
  const client = await holding(
    sandbox.dbUrl,
    `insert into deeds values ('${id}')`,
  );
  expect((await sandbox.anon().auth.signInWithPassword(asha)).error).toBeNull();
  expect(await value(client, "select count(*)::int from auth.sessions")).toBe(
    1,
  );
});
