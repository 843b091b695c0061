import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { Backend } from "supabase-emulator";
import { expect } from "vitest";
import { denoSetting } from "../harness/deno.js";
import { inEachGeneration, testOn, Workspace } from "../harness/index.js";

const resolve = createRequire(import.meta.url).resolve;

const useDeno = { "emulator.toml": denoSetting() };

const serving = (expression: string): string =>
  `Deno.serve(async (request) => ${expression});`;

const test = testOn({
  ...useDeno,
  "config.toml": `
    [functions.open]
    verify_jwt = false
    entrypoint = "./functions/open/main.js"
    [functions.off]
    enabled = false`,
  "migrations/1_notes.sql": `
    create table notes (owner uuid default auth.uid(), body text);
    alter table notes enable row level security;
    create policy own on notes using (owner = auth.uid());`,
  "functions/.env": "GREETING=namaste\nSUPABASE_URL=ignored",
  // An import map to a local copy keeps the test offline.
  "functions/_shared/supabase.js": `${readFileSync(resolve("@supabase/supabase-js/dist/umd/supabase.js"))}
    export const { createClient } = supabase;`,
  "functions/notes/deno.json":
    '{"imports": {"supabase": "../_shared/supabase.js"}}',
  "functions/notes/index.ts": `
    import { createClient } from "supabase";
    const [url, key] = [Deno.env.get("SUPABASE_URL")!, Deno.env.get("SUPABASE_ANON_KEY")!];
    Deno.serve(async (request: Request) => {
      const headers = { Authorization: request.headers.get("Authorization")! };
      const { data } = await createClient(url, key, { global: { headers } }).from("notes").select("body");
      return Response.json(data);
    });`,
  "functions/echo/index.ts": serving(`Response.json({
    url: request.url, method: request.method, body: await request.text(), greeting: Deno.env.get("GREETING"),
  }, { status: 201, headers: { "x-made-by": "echo" } })`),
  "functions/open/main.js":
    "export default { fetch: () => new Response('open') };",
  "functions/off/index.ts": serving("new Response()"),
  "functions/import_map.json": '{"imports": {"std/": "./_shared/"}}',
  // What the standard library's older `serve` does.
  "functions/_shared/server.ts": `
    export async function serve(handler) {
      for await (const connection of Deno.listen({ port: 8000 })) {
        (async () => {
          for await (const event of Deno.serveHttp(connection)) await event.respondWith(handler(event.request));
        })();
      }
    }`,
  "functions/older/index.ts":
    'import { serve } from "std/server.ts"; await serve(() => new Response("older"));',
  "functions/stream/index.ts": `
    let open;
    const say = (text) => open.enqueue(new TextEncoder().encode(text));
    if (import.meta.main) Deno.serve(({ method }) => {
      if (method === "GET") return new Response(new ReadableStream({ start(it) { open = it; say("first"); } }));
      say("second");
      open.close();
      return new Response(null, { status: 204 });
    });`,
  "functions/logs/index.ts": serving(
    "(EdgeRuntime.waitUntil(Promise.reject(new Error('in the background'))), console.log('a line'), new Response())",
  ),
  "functions/broken/index.ts": "throw new Error('no key is set');",
  "functions/exits/index.ts": serving(
    "request.method === 'DELETE' ? new Promise(() => setTimeout(() => { throw new Error('crash'); })) : new Response('back')",
  ),
});

function call(
  backend: Backend,
  path: string,
  init: RequestInit = {},
): Promise<Response> {
  return fetch(`${backend.apiUrl}/functions/v1/${path}`, {
    headers: { authorization: `Bearer ${backend.anonKey}` },
    ...init,
  });
}

inEachGeneration(test, (test) => {
  test("a function that calls back with the caller's token sees only that caller's rows", async ({
    sandbox,
  }) => {
    const [asha, ravi] = [
      await sandbox.as(await sandbox.createUser()),
      await sandbox.as(await sandbox.createUser()),
    ];
    await asha.from("notes").insert({ body: "Asha's" });
    await ravi.from("notes").insert({ body: "Ravi's" });
    expect((await asha.functions.invoke("notes")).data).toEqual([
      { body: "Asha's" },
    ]);
    expect((await ravi.functions.invoke("notes")).data).toEqual([
      { body: "Ravi's" },
    ]);
    expect((await sandbox.anon().functions.invoke("notes")).data).toEqual([]);
  });
});

test("the request, the answer and the secrets pass through", async ({
  sandbox,
}) => {
  const response = await call(sandbox, "echo/a%20b?c=1", {
    method: "PUT",
    body: "é",
  });
  expect([response.status, response.headers.get("x-made-by")]).toEqual([
    201,
    "echo",
  ]);
  expect(await response.json()).toEqual({
    url: `${new URL(sandbox.apiUrl).origin}/echo/a%20b?c=1`,
    method: "PUT",
    body: "é",
    greeting: "namaste",
  });
});

test("verify_jwt refuses a call without a valid token, but not a preflight", async ({
  sandbox,
}) => {
  expect((await call(sandbox, "echo", { headers: {} })).status).toBe(401);
  expect(
    (await call(sandbox, "echo", { method: "OPTIONS", headers: {} })).status,
  ).toBe(201);
  expect(await (await call(sandbox, "open", { headers: {} })).text()).toBe(
    "open",
  );
});

test.for(["missing", "off", "Off", "_shared", "..%2Ffunctions%2Fecho"])(
  "%s is not a function",
  async (name, { sandbox }) => {
    expect((await call(sandbox, name)).status).toBe(404);
  },
);

test("the older serve works, through the shared import map", async ({
  sandbox,
}) => {
  expect(await (await call(sandbox, "older")).text()).toBe("older");
});

test("an answer is streamed as it is written", async ({ sandbox }) => {
  const reader = (await call(sandbox, "stream"))
    .body!.pipeThrough(new TextDecoderStream())
    .getReader();
  expect((await reader.read()).value).toBe("first");
  expect((await call(sandbox, "stream", { method: "POST" })).status).toBe(204);
  expect((await reader.read()).value).toBe("second");
  expect((await reader.read()).done).toBe(true);
});

test("output and background errors reach the log", async ({ sandbox }) => {
  await call(sandbox, "logs");
  const log = async () =>
    JSON.stringify(await sandbox.control("GET", "/requests?events=true"));
  await expect.poll(log).toContain("logs: a line");
  await expect.poll(log).toContain("in the background");
});

test("a function that cannot load says why, and one that crashes starts again", async ({
  sandbox,
}) => {
  const broken = await call(sandbox, "broken");
  expect([broken.status, await broken.json()]).toMatchObject([
    503,
    { code: "BOOT_ERROR" },
  ]);
  expect((await sandbox.requests())[0]?.notes.join()).toContain(
    "no key is set",
  );
  expect((await call(sandbox, "exits", { method: "DELETE" })).status).toBe(500);
  await expect
    .poll(async () => (await call(sandbox, "exits")).text())
    .toBe("back");
});

test("an edit shows on the next call, and Deno ends with the emulator", async () => {
  const workspace = new Workspace({
    ...useDeno,
    "functions/_shared/word.ts": "export default 'one';",
    "functions/hello/index.ts": `
      import word from "../_shared/word.ts";
      const { addr } = Deno.serve(() => Response.json({ word, port: addr.port }));`,
  });
  const server = await workspace.serve();
  const hello = async () =>
    (await (await call(server, "hello")).json()) as {
      word: string;
      port: number;
    };
  const isListening = (port: number) =>
    fetch(`http://127.0.0.1:${port}`).then(
      () => true,
      () => false,
    );
  const first = await hello();
  workspace.writeProject({
    "functions/_shared/word.ts": "export default 'three';",
  });
  const second = await hello();
  expect([first.word, second.word]).toEqual(["one", "three"]);
  await expect.poll(() => isListening(first.port)).toBe(false);
  expect(await isListening(second.port)).toBe(true);
  await server.stop("SIGKILL");
  await expect.poll(() => isListening(second.port)).toBe(false);
});

test("without Deno a call says what to do, and a canned answer stands in", async () => {
  const server = await new Workspace({
    "emulator.toml": 'deno = "nowhere"',
    "functions/hello/index.ts": "",
  }).serve();
  const response = await call(server, "hello");
  expect([response.status, await response.text()]).toEqual([
    503,
    expect.stringContaining("npm install --save-dev deno"),
  ]);
  await server.fault({
    path: "/functions/v1/hello",
    status: 200,
    body: { canned: true },
  });
  expect(await (await call(server, "hello")).json()).toEqual({ canned: true });
});
