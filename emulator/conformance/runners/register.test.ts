import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import type { Emulator, Sandbox } from "supabase-emulator";
import { expect, onTestFinished } from "vitest";
import { testOn } from "../harness/index.js";

const test = testOn({
  "migrations/1_notes.sql": "create table notes (body text)",
  "seed.sql": "insert into notes values ('main')",
});

/** Starts app.mjs, and gives a function that calls it as a browser in a sandbox would. */
async function startApp(emulator: Emulator, flag = "--import") {
  const app = spawn(process.execPath, ["app.mjs"], {
    cwd: fileURLToPath(new URL(".", import.meta.url)),
    stdio: ["ignore", "pipe", "ignore"],
    env: {
      NODE_OPTIONS: `${flag} supabase-emulator/register`,
      EMULATOR_URL: emulator.apiUrl,
      API: emulator.apiUrl,
      KEY: emulator.anonKey,
      DB: emulator.dbUrl,
    },
  });
  onTestFinished(() => void app.kill());
  const [url] = await once(createInterface(app.stdout), "line");
  return async (way: string, sandbox?: Sandbox, delay = 0) => {
    const answer = await fetch(`${url}/${way}`, {
      method: "POST",
      headers: {
        "user-agent": `Browser/1.0 ${sandbox?.userAgentTag ?? ""}`,
        "content-type": "application/json",
      },
      body: JSON.stringify({ delay }),
    });
    return answer.json();
  };
}

async function labelled(emulator: Emulator): Promise<Sandbox> {
  const sandbox = await emulator.createSandbox();
  onTestFinished(() => sandbox.delete());
  await sandbox.sql("update notes set body = $1", [sandbox.id]);
  return sandbox;
}

const WAYS = [
  "client",
  "http",
  "pool",
  "callback",
  "transaction",
  "ownConnection",
  "itself",
];

test("200 interleaved requests from 20 sandboxes each reach their own", async ({
  emulator,
}) => {
  const call = await startApp(emulator);
  const sandboxes = await Promise.all(
    Array.from({ length: 20 }, () => labelled(emulator)),
  );
  // Those with no tag come between them, on the same connections.
  const callers = [...sandboxes, undefined];
  const calls = Array.from({ length: 210 }, (_, n) => ({
    way: WAYS[Math.floor(n / 21 + n) % WAYS.length],
    caller: callers[n % 21],
    delay: (n * 7) % 13,
  }));
  const answers = await Promise.all(
    calls.map(({ way, caller, delay }) => call(way, caller, delay)),
  );
  expect(answers.map((rows, n) => [calls[n].way, rows])).toEqual(
    calls.map(({ way, caller }) => [way, [{ body: caller?.id ?? "main" }]]),
  );
});

test("a deleted sandbox is an error, and the app lives on", async ({
  emulator,
}) => {
  const call = await startApp(emulator, "--require");
  const [first, second] = [await labelled(emulator), await labelled(emulator)];
  expect(await call("pool", first)).toEqual([{ body: first.id }]);
  await first.delete();
  expect(await call("pool", first)).toEqual(expect.any(String));
  expect(await call("client", first)).toBeNull();
  expect(await call("pool", second)).toEqual([{ body: second.id }]);
});

test("a pool's settings hold in every sandbox", async ({ emulator }) => {
  const call = await startApp(emulator);
  for (const caller of [
    await labelled(emulator),
    undefined,
    await labelled(emulator),
  ]) {
    expect(await call("setting", caller)).toEqual([
      { application_name: "app" },
    ]);
    await call("transaction", caller);
  }
});

test("another driver's connection refuses to serve a second sandbox", async ({
  emulator,
}) => {
  const call = await startApp(emulator);
  const [first, second] = [await labelled(emulator), await labelled(emulator)];
  expect(await call("sharedConnection", first)).toEqual([{ body: first.id }]);
  expect(await call("sharedConnection", second)).toMatch(/CLOSED|belongs to/);
});

test("a WebSocket joins the sandbox", async ({ emulator, sandbox }) => {
  const call = await startApp(emulator);
  let heard = 0;
  const channel = sandbox.anon().channel("room");
  channel.on("broadcast", { event: "hello" }, () => heard++);
  await new Promise((joined) => channel.subscribe(joined));
  await call("socket", sandbox);
  await expect.poll(() => heard).toBe(1);
});
