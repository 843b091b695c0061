// A function's process: its time, its limits, and when it ends.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Backend } from "supabase-emulator";
import { expect } from "vitest";
import { denoSetting } from "../harness/deno.js";
import { startEndpoint, json } from "../harness/endpoint.js";
import { testOn, Workspace } from "../harness/index.js";

const project = (limits: string) => ({
  "emulator.toml": `${denoSetting()}\n[limits]\n${limits}`,
  "config.toml": "[functions.run]\nverify_jwt = false",
  // Gives the value of the expression that it is sent.
  "functions/run/index.ts": `
    const loaded = { at: Date.now(), url: Deno.env.get("SUPABASE_URL"), waited: performance.now() };
    const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
    const spin = () => { for (;;); };
    const kept = [];
    Deno.serve(async (request) =>
      Response.json(await eval(\`(async () => \${await request.text()})()\`) ?? null));`,
});

const test = testOn(
  project('function_cpu_time = "600ms"\nfunction_memory = "64MiB"'),
);

const call = (backend: Backend, body: string, name = "run") =>
  fetch(`${backend.apiUrl}/functions/v1/${name}`, {
    method: "POST",
    headers: { apikey: backend.anonKey },
    body,
  });

const run = async (backend: Backend, body: string) =>
  (await call(backend, body)).json();

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

async function expectLimit(backend: Backend, body: string, key: string) {
  const answer = await call(backend, body);
  expect([answer.status, await answer.json()]).toEqual([
    546,
    {
      code: "WORKER_LIMIT",
      message:
        "Worker failed to respond due to a resource limit (please check logs)",
    },
  ]);
  expect((await backend.requests())[0]?.notes.join()).toContain(key);
  expect(await run(backend, "kept.length")).toBe(0);
}

test("a function has its sandbox's time, as it loads and after each move", async ({
  sandbox,
  emulator,
}) => {
  await sandbox.setClock("2040-01-01T00:00:00Z");
  const years = `[loaded.at, Date.now(), new Date(), Date(), new (class extends Date {})(), new Date(0)]
    .map((it) => new Date(it).getUTCFullYear())`;
  expect(await run(sandbox, years)).toEqual([
    2040, 2040, 2040, 2040, 2040, 1970,
  ]);
  for (const year of [2050, 1999, 2060]) {
    await sandbox.setClock(`${year}-06-01T00:00:00Z`);
    expect(await run(sandbox, years)).toEqual([
      2040,
      year,
      year,
      year,
      year,
      1970,
    ]);
  }
  expect(await run(emulator, "new Date().getUTCFullYear()")).toBe(
    new Date().getUTCFullYear(),
  );
});

test("a loop ends at the limit of CPU time", ({ sandbox }) =>
  expectLimit(sandbox, "spin()", "limits.function_cpu_time"));

// Only on Linux does a function's process measure its main thread alone.
test.runIf(process.platform === "linux")(
  "work on other threads does not count towards the limit of CPU time",
  async ({ sandbox }) => {
    const work = `{
      const key = await crypto.subtle.importKey("raw", new Uint8Array(8), "PBKDF2", false, ["deriveBits"]);
      const how = { name: "PBKDF2", hash: "SHA-512", salt: new Uint8Array(8), iterations: 15e5 };
      return (await crypto.subtle.deriveBits(how, key, 256)).byteLength;
    }`;
    expect(await run(sandbox, work)).toBe(32);
  },
);

test("buffers count towards the limit of memory", async ({ sandbox }) => {
  expect(await run(sandbox, "kept.push(new Uint8Array(20e6))")).toBe(1);
  await expectLimit(
    sandbox,
    "kept.push(new Uint8Array(60e6))",
    "function_memory",
  );
});

test("calls that add up to more than the limit of CPU time each succeed", async ({
  sandbox,
}) => {
  const work =
    "{ for (const end = Date.now() + 60; Date.now() < end; ); return Deno.pid; }";
  const first = await run(sandbox, work);
  await expect
    .poll(async () => {
      const answer = await call(sandbox, work);
      return answer.ok ? (await answer.json()) !== first : "failed";
    })
    .not.toBe(false);
  const statuses = (await sandbox.requests()).map(({ status }) => status);
  expect(new Set(statuses)).toEqual(new Set([200]));
  await expect.poll(() => isAlive(first)).toBe(false);
});

test("a later sandbox gets a process that was waiting, with nothing of another's in it", async ({
  emulator,
}) => {
  const isWarm = async () => {
    const sandbox = await emulator.createSandbox();
    const asked = Date.now();
    const seen = await run(
      sandbox,
      "({ ...loaded, count: kept.push(1), started: performance.timeOrigin })",
    );
    expect(seen).toMatchObject({ url: sandbox.apiUrl, count: 1 });
    await sandbox.delete();
    return seen.started < asked;
  };
  await expect.poll(isWarm, { interval: 300 }).toBe(true);
});

test("Deno's cache gets no new module with each process", async () => {
  const workspace = new Workspace(project(""));
  const cache = join(workspace.path, "cache");
  workspace.writeProject({ "functions/.env": `DENO_DIR=${cache}` });
  const server = await workspace.serve();
  for (let n = 0; n < 3; n++) await run(await server.createSandbox(), "1");
  const stored = readdirSync(cache)
    .filter((name) => name.startsWith("dep_analysis"))
    .map((name) => readFileSync(join(cache, name), "latin1"));
  const names = stored.join().match(/file:\/[\w/.:~-]*prelude[\w-]*\.mjs/g);
  expect(new Set(names).size).toBe(1);
});

test("a slow answer is a 504, and a process ends at its limit of life, after its background tasks", async () => {
  const server = await new Workspace(
    project('function_wall_time = "7s"\nfunction_answer_time = "3s"'),
  ).serve();
  const app = await startEndpoint(json({}));
  const pid = await run(
    server,
    `(EdgeRuntime.waitUntil(sleep(4500).then(() => fetch("http://localhost:${app.port}"))), Deno.pid)`,
  );
  const other = await server.createSandbox();
  const slow = await call(
    other,
    "(EdgeRuntime.waitUntil(sleep(9e5)), sleep(9e5))",
  );
  expect([slow.status, await slow.json()]).toEqual([
    504,
    { message: "The upstream server is timing out" },
  ]);
  await expect.poll(() => isAlive(pid)).toBe(false);
  expect(app.requests).toHaveLength(1);
  await expect
    .poll(async () =>
      JSON.stringify(await other.control("GET", "/requests?events=true")),
    )
    .toContain("limits.function_wall_time");
});

test("with no limit of CPU time, a full heap, a reset and an edit still end a loop", async () => {
  const workspace = new Workspace(
    project('function_cpu_time = 0\nfunction_memory = "32MiB"'),
  );
  const server = await workspace.serve();
  await expectLimit(
    server,
    "{ for (;;) kept.push(new Array(1e4).fill(0.5)); }",
    "function_memory",
  );
  const logged = async (text: string) =>
    expect
      .poll(async () =>
        JSON.stringify(await server.control("GET", "/requests?events=true")),
      )
      .toContain(text);
  const ways = {
    reset: () => server.reset(),
    edit: () => workspace.writeProject({ "functions/run/new.ts": "" }),
  };
  for (const [way, end] of Object.entries(ways)) {
    const pid = await run(server, "Deno.pid");
    const stuck = call(server, `(console.log("before the ${way}"), spin())`);
    await logged(`before the ${way}`);
    await end();
    expect((await stuck).status).toBe(500);
    await expect.poll(() => isAlive(pid)).toBe(false);
  }
  const loading = (code: string) =>
    workspace.writeProject({ "functions/loading/index.ts": code });
  loading('console.log("while loading"); for (;;);');
  const waiting = call(server, "", "loading");
  await logged("while loading");
  loading('Deno.serve(() => new Response("mended"));');
  expect(await (await waiting).text()).toBe("mended");
});
