import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { denoSetting } from "../harness/deno.js";
import { json, startEndpoint, type Responder } from "../harness/endpoint.js";
import { Workspace } from "../harness/index.js";
import {
  asha,
  call,
  claimsOf,
  EMAIL,
  notes,
  PHONE,
  SMS_PROVIDER,
} from "./api.js";

const KEYS = ["the first key, of 24+ bytes", "and the one that follows it"];
const SECRETS = KEYS.map((key) => `v1,whsec_${btoa(key)}`).join("|");

async function sandboxWith(name: string, uri: string, migration = "") {
  const server = await new Workspace({
    "config.toml": `
      [auth.sms]
      enabled = true
      ${SMS_PROVIDER}
      [auth.hook.${name}]
      enabled = true
      uri = "${uri}"
      secrets = "${SECRETS}"`,
    "migrations/1_hook.sql": migration,
  }).serve({ data: undefined });
  return server.createSandbox();
}

async function hooked(name: string, respond: Responder) {
  const app = await startEndpoint(respond);
  const uri = `http://host.docker.internal:${app.port}/hook?v=1`;
  return { app, sandbox: await sandboxWith(name, uri) };
}

test("a mail goes to the hook, signed with each secret, and shows in the inbox", async () => {
  const { app, sandbox } = await hooked("send_email", json({}));
  await sandbox.advanceClock(86_400);
  expect((await call(sandbox, "POST /otp", { email: EMAIL })).status).toBe(200);

  const { url, headers, body } = app.requests[0]!;
  const signed = `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`;
  const signatures = KEYS.map(
    (key) => `v1,${createHmac("sha256", key).update(signed).digest("base64")}`,
  );
  expect(url).toBe("/hook?v=1");
  expect(headers).toMatchObject({
    "content-type": "application/json",
    "user-agent": `Go-http-client/1.1 ${sandbox.userAgentTag}`,
    "webhook-signature": signatures.join(", "),
  });
  const age = Date.now() / 1000 - Number(headers["webhook-timestamp"]);
  expect(Math.abs(age)).toBeLessThan(300);
  expect(JSON.parse(body)).toMatchObject({
    user: { email: EMAIL },
    email_data: { token: await sandbox.waitForCode(EMAIL) },
  });
});

test.each(["recover", "otp"])(
  "the hook of /%s may change its user",
  async (route) => {
    const { sandbox } = await hooked(
      "send_email",
      async (response, request) => {
        const { id } = JSON.parse(request.body).user;
        await sandbox
          .admin()
          .auth.admin.updateUserById(id, { app_metadata: { mailed: true } });
        json({})(response, request);
      },
    );
    await sandbox.createUser({ email: EMAIL });
    expect(
      (await call(sandbox, `POST /${route}`, { email: EMAIL })).status,
    ).toBe(200);
    expect(
      await sandbox.sql(
        "select raw_app_meta_data -> 'mailed' as mailed from auth.users",
      ),
    ).toEqual([{ mailed: true }]);
  },
);

test("without Deno, the mail of a hook that is a function goes to the inbox", async () => {
  const server = await new Workspace({
    "emulator.toml": 'deno = "nowhere"',
    "functions/mail/index.ts": "",
    "config.toml": `[functions.mail]
      verify_jwt = false
      [auth.hook.send_email]
      enabled = true
      uri = "http://host.docker.internal:54321/functions/v1/mail"
      secrets = "${SECRETS}"`,
  }).serve();
  expect((await call(server, "POST /otp", { email: EMAIL })).status).toBe(200);
  expect(await server.inbox(EMAIL)).toHaveLength(1);
});

test("a hook that is a function gets a timestamp of its own time, the sandbox's", async () => {
  const server = await new Workspace({
    "emulator.toml": denoSetting(),
    "functions/mail/index.ts": `Deno.serve(({ headers }) => {
      const age = Date.now() / 1000 - Number(headers.get("webhook-timestamp"));
      return new Response(null, { status: Math.abs(age) < 300 ? 204 : 401 });
    });`,
    "config.toml": `[functions.mail]
      verify_jwt = false
      [auth.hook.send_email]
      enabled = true
      uri = "http://host.docker.internal:54321/functions/v1/mail"
      secrets = "${SECRETS}"`,
  }).serve();
  await server.advanceClock(86_400);
  expect((await call(server, "POST /otp", { email: EMAIL })).status).toBe(200);
  expect(await server.outbound()).toMatchObject([{ status: 204 }]);
});

test("an SMS goes to the hook, and shows in the inbox", async () => {
  const { app, sandbox } = await hooked("send_sms", (response) =>
    response.writeHead(204).end(),
  );
  await call(sandbox, "POST /otp", { phone: PHONE });
  expect(JSON.parse(app.requests[0]!.body).sms.otp).toBe(
    await sandbox.waitForCode(PHONE),
  );
});

test("the token hook's claims are taken", async () => {
  const { sandbox } = await hooked("custom_access_token", (response, request) =>
    json({ claims: { ...JSON.parse(request.body).claims, team: 7 } })(
      response,
      request,
    ),
  );
  const { access_token } = await call(sandbox, "POST /signup", asha);
  expect(claimsOf(access_token).team).toBe(7);
});

test("each wrong answer fails the request as upstream fails it", async () => {
  const { app, sandbox } = await hooked("before_user_created", json({}));
  const refusal = { error: { http_code: 403, message: "Staff only" } };
  const plain =
    (status: number, headers = {}): Responder =>
    (response) =>
      response.writeHead(status, headers).end("ok");
  const cases: [Responder, string, number][] = [
    [json(refusal), "403 Staff only", 1],
    [
      json(refusal, 403),
      "500 Unexpected status code returned from hook: 403",
      1,
    ],
    [json({}, 400), "500 Invalid payload sent to hook", 1],
    [json({}, 401), "500 Hook requires authorization token", 1],
    [json({}, 503), "500 Service currently unavailable due to hook", 1],
    [
      plain(429, { "retry-after": "true" }),
      "500 Service currently unavailable due to hook",
      3,
    ],
    [plain(200), "400 Invalid Content-Type: Missing Content-Type header", 1],
    [
      plain(200, { "content-type": "text/plain" }),
      "400 Invalid JSON response. Received content-type: text/plain",
      1,
    ],
    [
      plain(200, { "content-type": "application/json" }),
      "500 Error unmarshaling JSON output.",
      1,
    ],
    [
      json({ pad: "x".repeat(204_800) }),
      "422 Payload size exceeded size limit of 204800 bytes",
      1,
    ],
  ];
  for (const [respond, expected, attempts] of cases) {
    Object.assign(app, { respond, requests: [] });
    const { status, message } = await call(sandbox, "POST /signup", asha);
    expect([`${status} ${message}`, app.requests.length]).toEqual([
      expected,
      attempts,
    ]);
  }
  expect(await sandbox.sql("select id from auth.users")).toEqual([]);
});

test("a hook that is slow, or is not running, fails the request and sends no mail", async () => {
  const slow = await hooked("send_email", () => {});
  const absent = await hooked("send_email", () => {});
  absent.app.close();
  const answers = [slow, absent].map(({ sandbox }) =>
    call(sandbox, "POST /otp", { email: EMAIL }),
  );
  expect(await Promise.all(answers)).toMatchObject([
    { status: 422, code: "hook_timeout" },
    { status: 422, code: "hook_timeout_after_retry" },
  ]);
  expect(await notes(absent.sandbox)).toContain("Nothing is listening");
  expect(await absent.sandbox.inbox()).toEqual([]);
});

test("a hook at the emulator's own address stays in its sandbox, and can refer to the user", async () => {
  const sandbox = await sandboxWith(
    "send_email",
    "http://host.docker.internal:54321/rest/v1/rpc/mail",
    `create table mailed (id uuid references auth.users);
     create function mail(jsonb) returns jsonb language sql as $$
       insert into mailed values (($1 #>> '{user,id}')::uuid) returning '{}'::jsonb
     $$;`,
  );
  const { id } = await sandbox.createUser(asha);
  expect((await call(sandbox, "POST /recover", asha)).status).toBe(200);
  expect(await sandbox.sql("select id from mailed")).toEqual([{ id }]);
});

test("a mail hook on another machine is not called, and the mail is in the inbox", async () => {
  const sandbox = await sandboxWith("send_email", "https://hooks.invalid/mail");
  await call(sandbox, "POST /otp", { email: EMAIL });
  expect(await sandbox.inbox()).toHaveLength(1);
  expect(await notes(sandbox)).toContain("the emulator does not call it");
});
