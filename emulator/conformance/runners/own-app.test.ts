import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import pg from "pg";
import { startApp, type Emulator, type Sandbox } from "supabase-emulator";
import { expect, onTestFinished } from "vitest";
import { testOn } from "../harness/index.js";
import { hasSignals } from "../harness/system.js";

const test = testOn({
  "migrations/1_notes.sql": "create table notes (body text)",
  "seed.sql": "insert into notes values ('main')",
});

/** Starts app.mjs without `register`. */
async function start(emulator: Emulator) {
  const app = await startApp(emulator, {
    command: "node --print process.env.SUPABASE_DB_URL && node app.mjs",
    cwd: fileURLToPath(new URL(".", import.meta.url)),
    env: {
      API: "${SUPABASE_URL}",
      KEY: "${SUPABASE_ANON_KEY}",
      DB: "${SUPABASE_DB_URL}",
    },
  });
  onTestFinished(app.stop);
  const call = async (way: string) =>
    (await fetch(`${app.url}/${way}`, { method: "POST" })).json();
  return { app, call, dbUrl: app.output().split("\n")[0] };
}

async function labelled(emulator: Emulator): Promise<Sandbox> {
  const sandbox = await emulator.createSandbox();
  await sandbox.sql("update notes set body = $1", [sandbox.id]);
  return sandbox;
}

test("an app's clients and open connections follow from sandbox to sandbox", async ({
  emulator,
}) => {
  const { app, call } = await start(emulator);
  const ways = [
    "client",
    "pool",
    "prepared",
    "transaction",
    "sharedConnection",
  ];
  const expectAll = async (body: string) => {
    for (const way of ways)
      expect([way, await call(way)]).toEqual([way, [{ body }]]);
    expect(await call("setting")).toEqual([{ application_name: "app" }]);
  };
  await expectAll("main");
  for (let turn = 0; turn < 3; turn++) {
    const sandbox = await labelled(emulator);
    app.follow(sandbox);
    await expectAll(sandbox.id);
    expect(await call("mail")).toBe(1);
    await sandbox.delete();
  }
  expect(await call("client")).toBeNull();
  expect(await call("pool")).toMatch(/does not exist/);
  app.follow(null);
  await expectAll("main");
  expect(await emulator.inbox()).toEqual([]);

  await app.stop();
  await expect(fetch(app.url)).rejects.toThrow();
});

test("its WebSockets follow too", async ({ emulator, sandbox }) => {
  const { app, call } = await start(emulator);
  app.follow(sandbox);
  let heard = 0;
  const channel = sandbox.anon().channel("room");
  channel.on("broadcast", { event: "hello" }, () => heard++);
  await new Promise((joined) => channel.subscribe(joined));
  await call("socket");
  await expect.poll(() => heard).toBe(1);
});

test("a connection that has moved keeps its transaction, carries large values and can be cancelled", async ({
  emulator,
  sandbox,
}) => {
  const { app, dbUrl } = await start(emulator);
  const client = new pg.Client(dbUrl).on("error", () => {});
  await client.connect();
  await client.query("begin");
  app.follow(sandbox);
  const large = "é".repeat(300_000);
  await client.query("update notes set body = $1", [large]);
  expect((await client.query("table notes")).rows).toEqual([{ body: large }]);
  await client.query("rollback");
  expect(await sandbox.sql("table notes")).toEqual([{ body: "main" }]);

  const sleep = new pg.Query("select pg_sleep(20)");
  const failed = new Promise((done) => client.query(sleep).on("error", done));
  const cancelling = setInterval(
    () => new pg.Client(dbUrl).cancel(client, sleep),
    50,
  );
  onTestFinished(() => clearInterval(cancelling));
  expect(await failed).toMatchObject({ code: "57014" });
});

test("an app that does not listen is reported with its output", async ({
  emulator,
}) => {
  await expect(startApp(emulator, { command: "echo oops" })).rejects.toThrow(
    /ended before it listened on \$PORT \(\d+\):\noops/,
  );
  await expect(
    startApp(emulator, {
      command: 'node --eval "setTimeout(() => {}, 30000)"',
      timeout: 50,
    }),
  ).rejects.toThrow(/in 50 ms never listened/);
});

test.runIf(hasSignals)(
  "an app ends when a signal ends the process that started it",
  async ({ emulator }) => {
    const script = `
    import { connectEmulator, startApp } from "supabase-emulator";
    const emulator = await connectEmulator("${emulator.apiUrl}");
    // Writing to a closed pipe would end it too.
    const command = "python3 app.py 2>/dev/null";
    const { url } = await startApp(emulator, { command });
    process.stdout.write(url, () => process.kill(process.pid, "SIGINT"));`;
    const { stdout: url } = spawnSync(
      process.execPath,
      ["--input-type=module", "--eval", script],
      { cwd: new URL(".", import.meta.url), encoding: "utf8" },
    );
    expect(url).toMatch(/^http:/);
    const ask = () =>
      fetch(url, { method: "HEAD" }).catch(({ cause }) => cause);
    await expect.poll(ask).toMatchObject({ code: "ECONNREFUSED" });
  },
);
