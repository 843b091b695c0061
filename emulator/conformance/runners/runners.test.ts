import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { Workspace } from "../harness/index.js";

const project = { "migrations/1_notes.sql": "create table notes (body text)" };
const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const installed = (path: string) => here(`../../../node_modules/${path}`);

async function runSuite(...args: string[]) {
  const server = await new Workspace(project).serve();
  const env = {
    PATH: process.env.PATH,
    NO_COLOR: "1",
    EMULATOR_URL: server.apiUrl,
    EMULATOR_SANDBOX_FROM: "@main",
    KEY: server.anonKey,
    DB: server.dbUrl,
    MAIL: server.status.mail_url,
  };
  const options = { cwd: here("suites"), env };
  const ran = await promisify(execFile)(process.execPath, args, options);
  expect(await server.sql("table notes")).toEqual([{ body: "for all" }]);
  return ran.stdout + ran.stderr;
}

test("Vitest gives each test a sandbox, and names what misses it", async () => {
  const output = await runSuite(installed("vitest/vitest.mjs"), "run");
  expect(output).toMatch(/Tests +9 passed \(9\)/);
  expect(output.match(/These reached the main database.*/g)).toEqual([
    expect.stringMatching(/: SQL table notes$/),
    expect.stringMatching(/: GET \/rest\/v1\/notes$/),
  ]);
}, 90_000);

test("Jest gives each test a sandbox", async () => {
  const output = await runSuite(installed("jest/bin/jest.js"));
  expect(output).toMatch(/Tests: +6 passed, 6 total/);
}, 90_000);

test("Playwright starts each test from its set-up, with an app for each worker", async () => {
  const workspace = new Workspace(project);
  const server = await workspace.serve();
  await server.sql("insert into notes values ('a main')");
  const env = { EMULATOR_URL: server.apiUrl, OUTPUT: `${workspace.path}/out` };
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [installed("@playwright/test/cli.js"), "test"],
    {
      cwd: here("suites"),
      env: { ...process.env, ...env },
      timeout: 80_000,
      killSignal: "SIGINT",
    },
  ).catch((failure) => failure);
  expect(stdout).toContain("13 passed");
  expect(stdout).toContain("no policies, triggers or functions to cover");
  expect(await server.sql("table notes")).toEqual([{ body: "a main" }]);
  expect(await server.requests()).toEqual([]);
  // Only the set-up projects' sandbox and its snapshot are left.
  expect(await server.control("GET", "/sandboxes")).toHaveLength(1);
  expect(await server.control("GET", "/snapshots")).toHaveLength(1);
}, 90_000);

test("the Vite plugin starts one emulator, which ends with Vite's process", async () => {
  const workspace = new Workspace(project);
  const script = `
    import { createServer } from "vite";
    import { emulator } from "supabase-emulator/vite";
    const server = await createServer({
      root: process.argv[1], configFile: false, plugins: [emulator({ port: 0 })],
    });
    await server.restart();
    console.log(await (await fetch(process.env.EMULATOR_URL + "/rest/v1/notes")).text());
    await server.close();`;
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ["--input-type=module", "-e", script, workspace.path],
    { cwd: here(".") },
  );
  const [url, ...others] = stdout.match(/(?<=Emulator: )\S+/g) ?? [];
  expect([others, stdout]).toEqual([[], expect.stringContaining("[]")]);
  await expect
    .poll(() => fetch(url).then(Boolean, () => "ended"))
    .toBe("ended");
});

test("exec loads register into what it runs", async () => {
  const script =
    "console.log(Symbol.for('supabase-emulator.routing') in globalThis)";
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [
      here("../../testing/bin/emulator.js"),
      "exec",
      "--port",
      "0",
      "--",
      process.execPath,
      "-e",
      script,
    ],
    { cwd: new Workspace(project).path },
  );
  expect(stdout.trim()).toMatch(/true/);
});
