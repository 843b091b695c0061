// Stubs for what a project sends, and the record of it. Each outside name ends in `.invalid`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import type { Emulator, Sandbox } from "supabase-emulator";
import { describe, expect, onTestFinished } from "vitest";
import { denoSetting } from "../harness/deno.js";
import { json, startEndpoint } from "../harness/endpoint.js";
import { testOn } from "../harness/index.js";

const API = "https://pay.invalid/v1";

// Both the function and the app give the value of the expression that they are sent.
const EVALUATE = `
  import http from "node:http";
  import https from "node:https";
  const viaFetch = async (url, init) => {
    const answer = await fetch(url, { method: "POST", headers: { "X-Key": "k" }, body: "é", ...init });
    return [answer.status, answer.headers.get("x-id"), await answer.text()];
  };
  // As Stripe's client does, it writes once the socket is ready.
  const viaNode = (url) => new Promise((done, fail) => {
    const isSecure = url.startsWith("https");
    const request = (isSecure ? https : http).request(url, { method: "POST", headers: { "X-Key": "k" } }, async (answer) => {
      let text = "";
      for await (const chunk of answer) text += chunk;
      done([answer.statusCode, answer.headers["x-id"] ?? null, text]);
    });
    const write = () => (request.write("é"), request.end());
    request.on("error", fail).once("socket", (socket) =>
      socket.connecting ? socket.once(isSecure ? "secureConnect" : "connect", write) : write());
  });
  const evaluate = async (code) => JSON.stringify(await eval(code).catch((error) => error.name));`;

const test = testOn({
  "emulator.toml": denoSetting(),
  "config.toml": `
    [auth.hook.before_user_created]
    enabled = true
    uri = "https://hooks.invalid/created"
    secrets = "v1,whsec_${btoa("a secret of thirty-two bytes....")}"`,
  "migrations/1_orders.sql": `
    create extension pg_net;
    create extension http with schema extensions;
    create table orders (item text);
    create trigger placed after insert on orders for each row execute function
      supabase_functions.http_request('${API}/placed', 'POST', '{"Content-Type": "application/json"}', '{}', '1000');`,
  "functions/run/index.ts": `${EVALUATE}
    Deno.serve(async (request) => new Response(await evaluate(await request.text())));`,
});

const get = async (sandbox: Sandbox, url: string) =>
  (
    await sandbox.sql(
      "select status, content_type, content from http_get($1)",
      [url],
    )
  )[0];

test("the oldest stub that matches answers, as often as it says", async ({
  sandbox,
}) => {
  await sandbox.stub({ url: `${API}/a`, method: "post", status: 500 });
  await sandbox.stub({ url: `${API}/a`, status: 429, body: "wait", times: 2 });
  await sandbox.stub({ url: "https://PAY.invalid:443", body: { id: 1 } });
  const answers = [];
  for (let n = 0; n < 3; n++)
    answers.push(await get(sandbox, `${API}/a?n=${n}`));
  const wait = {
    status: 429,
    content_type: "text/plain; charset=utf-8",
    content: "wait",
  };
  expect(answers).toEqual([
    wait,
    wait,
    { status: 200, content_type: "application/json", content: '{"id":1}' },
  ]);
  await expect(get(sandbox, "https://other.invalid/")).rejects.toThrow(
    "Could not resolve host",
  );
  expect(await sandbox.outbound()).toMatchObject([
    {
      source: "http",
      method: "GET",
      url: "https://other.invalid/",
      status: null,
    },
    { url: `${API}/a?n=2`, status: 200 },
    { status: 429 },
    { status: 429 },
  ]);
});

test("a webhook is recorded, and pg_net gets a stub's answer or times out on its delay", async ({
  sandbox,
}) => {
  await sandbox.stub({ url: `${API}/placed`, status: 202, body: "taken" });
  await sandbox.stub({ url: `${API}/slow`, delay_ms: 60_000 });
  const waiting = sandbox.outbound({ wait_ms: 10_000 });
  await sandbox.sql("insert into orders values ('tea')");
  const [sent] = await waiting;
  expect(sent).toMatchObject({
    source: "pg_net",
    method: "POST",
    headers: { "content-type": "application/json" },
    status: 202,
  });
  expect(JSON.parse(sent!.body).record).toEqual({ item: "tea" });
  await sandbox.sql(
    `select net.http_get('${API}/slow', timeout_milliseconds := 20)`,
  );
  await expect
    .poll(() =>
      sandbox.sql(
        "select content, timed_out from net._http_response order by id",
      ),
    )
    .toEqual([
      { content: "taken", timed_out: false },
      { content: null, timed_out: true },
    ]);
});

test("a stub answers an auth hook on another machine", async ({ sandbox }) => {
  const signUp = async () =>
    (
      await sandbox
        .anon()
        .auth.signUp({ email: "a@example.com", password: "test-Password-1" })
    ).error;
  expect((await signUp())?.status).toBe(500);
  const error = { http_code: 403, message: "Not invited" };
  await sandbox.stub({
    url: "https://hooks.invalid",
    body: { error },
    times: 1,
  });
  await sandbox.stub({ url: "https://hooks.invalid", status: 204 });
  expect(await signUp()).toMatchObject({ status: 403, message: "Not invited" });
  expect(await signUp()).toBeNull();
  expect(await sandbox.outbound()).toMatchObject(
    [204, 200, null].map((status) => ({
      source: "auth_hook",
      headers: { "webhook-signature": expect.stringMatching(/^v1,/) },
      body: expect.stringContaining("a@example.com"),
      status,
    })),
  );
});

test("a copy has no stub or record, and a restore, a reset or DELETE clears both", async ({
  emulator,
  sandbox,
}) => {
  const ways = [
    () => sandbox.restore("sent"),
    () => sandbox.control("DELETE", "/outbound"),
    () => sandbox.reset(),
  ];
  for (const clear of ways) {
    await sandbox.stub({ url: API });
    await get(sandbox, API);
    await sandbox.snapshot("sent");
    await clear();
    for (const it of [
      await emulator.createSandbox({ from: "sent" }),
      sandbox,
    ]) {
      expect(await it.outbound()).toEqual([]);
      await expect(get(it, API)).rejects.toThrow("Could not resolve host");
    }
  }
});

test("a bad stub is refused, and the records are bounded", async ({
  sandbox,
}) => {
  const refusals = [
    [{ url: "pay.invalid" }, "starts with http"],
    [{ url: API, status: 99 }, "from 200 to 599"],
    [{ url: API, delay_ms: 1e9 }, "ten minutes"],
    [{ url: API, headers: { a: "b\r\nc: d" } }, "valid in HTTP"],
    [{ url: API, path: "/" }, "unknown field `path`"],
  ] as const;
  for (const [stub, message] of refusals)
    await expect(sandbox.stub(stub)).rejects.toThrow(message);
  await sandbox.stub({ url: API });
  await sandbox.sql(
    `select http_get('${API}/' || n) from generate_series(1, 501) n`,
  );
  const records = await sandbox.outbound();
  expect([records.length, records.at(-1)?.url]).toEqual([500, `${API}/2`]);
  await sandbox.sql(
    `select http_post('${API}', 'a' || repeat('é', 600000), 'text/plain')`,
  );
  expect((await sandbox.outbound())[0]?.body.length).toBe(2 ** 19);
});

type Run = (sandbox: Sandbox, code: string) => Promise<unknown>;

async function post(
  url: string,
  headers: Record<string, string>,
  body: string,
) {
  return (await fetch(url, { method: "POST", headers, body })).json();
}

const starters: Record<string, (emulator: Emulator) => Promise<Run>> = {
  function: async () => (sandbox, code) =>
    post(
      `${sandbox.apiUrl}/functions/v1/run`,
      { apikey: sandbox.anonKey },
      code,
    ),
  async app(emulator) {
    const code = `${EVALUATE}
      import { text } from "node:stream/consumers";
      const server = http.createServer(async (request, answer) => answer.end(await evaluate(await text(request))));
      server.listen(0, "127.0.0.1", () => console.log(server.address().port));`;
    const app = spawn(process.execPath, ["--input-type=module", "-e", code], {
      cwd: fileURLToPath(new URL(".", import.meta.url)),
      stdio: ["ignore", "pipe", "inherit"],
      env: {
        NODE_OPTIONS: "--import supabase-emulator/register",
        EMULATOR_URL: emulator.apiUrl,
      },
    });
    onTestFinished(() => void app.kill());
    const [port] = await once(createInterface(app.stdout), "line");
    return (sandbox, code) =>
      post(
        `http://127.0.0.1:${port}`,
        { "user-agent": sandbox.userAgentTag },
        code,
      );
  },
};

describe.for(Object.entries(starters))("from the %s", ([source, start]) => {
  test.for(["viaFetch", "viaNode"])(
    "%s is stubbed or sent on, and recorded in its own sandbox",
    async (via, { emulator, sandbox }) => {
      const [run, other] = [
        await start(emulator),
        await emulator.createSandbox(),
      ];
      const service = await startEndpoint(json("real", 201));
      const local = `http://127.0.0.1:${service.port}/a?b`;
      const send = (from: Sandbox, url: string) =>
        run(from, `${via}("${url}")`);
      await sandbox.stub({
        url: API,
        status: 402,
        headers: { "X-Id": "7" },
        body: { paid: false },
      });
      await other.stub({ url: local, status: 204, body: "unsent" });
      expect(await send(sandbox, `${API}/charges`)).toEqual([
        402,
        "7",
        '{"paid":false}',
      ]);
      expect(await send(other, local)).toEqual([204, null, ""]);
      expect(await send(sandbox, local)).toEqual([201, null, '"real"']);
      const tagged = {
        "user-agent": expect.stringContaining(sandbox.userAgentTag),
      };
      expect(service.requests).toMatchObject([
        { url: "/a?b", body: "é", headers: tagged },
      ]);
      service.respond = (response) => void response.destroy();
      expect(await send(sandbox, local)).toMatch(/Error$/);
      // The request log has what is sent to the emulator.
      await send(sandbox, `${sandbox.apiUrl}/rest/v1/orders`);
      const sent = {
        source,
        method: "POST",
        headers: { "x-key": "k" },
        body: "é",
      };
      await expect
        .poll(() => sandbox.outbound())
        .toMatchObject([
          { ...sent, url: local, status: null },
          { ...sent, url: local, status: 201 },
          { ...sent, url: `${API}/charges`, status: 402 },
        ]);
      expect(await other.outbound()).toHaveLength(1);
      expect(await emulator.outbound()).toEqual([]);
    },
  );

  test("no more of a body is read than its record keeps", async ({
    emulator,
    sandbox,
  }) => {
    const run = await start(emulator);
    await sandbox.stub({ url: API, status: 201 });
    const unfinished = `new ReadableStream({ start: (it) => it.enqueue(new Uint8Array(3e6).fill(97)) })`;
    const code = `viaFetch("${API}", { body: ${unfinished}, duplex: "half" })`;
    expect(await run(sandbox, code)).toEqual([201, null, ""]);
    expect((await sandbox.outbound())[0]?.body.length).toBe(2 ** 20);
  });

  test("a stub's delay meets the caller's own timeout", async ({
    emulator,
    sandbox,
  }) => {
    const run = await start(emulator);
    await sandbox.stub({ url: API, delay_ms: 60_000 });
    const code = `viaFetch("${API}", { signal: AbortSignal.timeout(200) })`;
    expect(await run(sandbox, code)).toBe("TimeoutError");
  });
});

test("an app's request fails once its sandbox is gone, and reaches no service", async ({
  emulator,
}) => {
  const [run, gone] = [
    await starters.app!(emulator),
    await emulator.createSandbox(),
  ];
  const service = await startEndpoint(json("real"));
  await gone.delete();
  for (const via of ["viaFetch", "viaNode"])
    expect(await run(gone, `${via}("http://127.0.0.1:${service.port}")`)).toBe(
      "EmulatorError",
    );
  expect(service.requests).toEqual([]);
});
