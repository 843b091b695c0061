// A request whose kind was quick runs on the HTTP thread, which turns to other
// requests when it waits, and it shares its commit with them. None of that may show.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { LaunchedEmulator } from "supabase-emulator";
import { expect, test as anywhere } from "vitest";
import { holding, waiting } from "../concurrency/gates.js";
import { Workspace } from "../harness/index.js";
import { hasLinuxTools } from "../harness/system.js";
import { value } from "../wire/client.js";

// Only Linux tells which threads have run.
const test = anywhere.runIf(hasLinuxTools);

const project = {
  "migrations/1_entries.sql": `
    create table entries (id serial primary key, label text unique);
    create function add(pause float8) returns int language sql as $$
      insert into entries default values; select pg_sleep(pause) where pause > 0;
      select lastval()::int $$;
    create function pass(gate int) returns int language sql as $$
      select pg_advisory_xact_lock_shared(gate); select gate $$;
    create function spin(rounds bigint) returns void language plpgsql as $$
      begin while rounds > 0 loop rounds := rounds - 1; end loop; end $$;
    create function descend(n int) returns int language plpgsql as $$
      begin return case when n = 0 then 0 else descend(n - 1) + 1 end; end $$;`,
};

/** Changes whenever one of the engine's own threads has run. */
function engineTurns(server: LaunchedEmulator) {
  const tasks = `/proc/${server.process.pid}/task`;
  return readdirSync(tasks)
    .map((task) => readFileSync(join(tasks, task, "status"), "utf8"))
    .filter((status) => status.startsWith("Name:\tengine"))
    .map((status) => /^voluntary_ctxt_switches.*/m.exec(status)![0])
    .join();
}

/** Repeats a quick call and then `attempt`, until that has run on an HTTP thread. */
async function onTheSpot<T>(
  server: LaunchedEmulator,
  [name, args]: [string, object],
  attempt: () => PromiseLike<T>,
) {
  for (let round = 0; round < 40; round++) {
    for (let call = 0; call < 3; call++)
      await server.admin().rpc(name, args).throwOnError();
    await setTimeout(10);
    const before = engineTurns(server);
    const result = await attempt();
    if (engineTurns(server) === before) return result;
  }
  throw new Error("no request took the quick path");
}

/** Connections that are open at once go to different HTTP threads. */
const askEveryThread = (server: LaunchedEmulator) =>
  Promise.all(
    Array.from({ length: 16 }, async () => {
      const answer = await fetch(`${server.apiUrl}/rest/v1/entries`, {
        method: "OPTIONS",
        headers: { apikey: server.anonKey },
      });
      expect(answer.status).toBe(200);
    }),
  );

const labels = async (server: LaunchedEmulator) =>
  (await server.sql<{ label: string }>("select label from entries"))
    .map(({ label }) => label)
    .sort();

test("a slow call after quick ones happens once, and skips no id", async () => {
  const server = await new Workspace(project).serve();
  const { data } = await onTheSpot(server, ["add", { pause: 0 }], () =>
    server.admin().rpc("add", { pause: 0.05 }),
  );
  expect(await labels(server)).toHaveLength(data);
});

test("a deep call after shallow ones has the whole stack", async () => {
  const server = await new Workspace(project).serve();
  const descend = (n: number) =>
    onTheSpot(server, ["descend", { n: 0 }], () =>
      server.admin().rpc("descend", { n }),
    );
  expect((await descend(900)).data).toBe(900);
  expect((await descend(5000)).error?.code).toBe("54001");
});

test("a call that waits holds up no other request", async () => {
  const server = await new Workspace(project).serve();
  const api = server.admin();
  const { data } = await onTheSpot(server, ["pass", { gate: 0 }], async () => {
    const gate = await holding(server.dbUrl, "select pg_advisory_xact_lock(1)");
    const passed = api.rpc("pass", { gate: 1 }).then();
    await waiting(gate, 1);
    await askEveryThread(server);
    await gate.query("commit");
    return passed;
  });
  expect(data).toBe(1);
});

test("a call that computes holds up no other request, and can be cancelled", async () => {
  const server = await new Workspace(project).serve();
  const client = await holding(server.dbUrl, "commit");
  const spinner =
    "from pg_stat_activity where state = 'active' and usename = 'authenticator'";
  const { error } = await onTheSpot(
    server,
    ["spin", { rounds: 0 }],
    async () => {
      const spun = server.admin().rpc("spin", { rounds: 1e15 }).then();
      await expect
        .poll(() => value(client, `select count(*) ${spinner}`))
        .toBe("1");
      await askEveryThread(server);
      await client.query(`select pg_cancel_backend(pid) ${spinner}`);
      return spun;
    },
  );
  expect(error?.message).toContain("due to user request");
});

test("of many inserts at once, exactly the acknowledged ones are stored", async () => {
  const workspace = new Workspace(project);
  const server = await workspace.serve();
  const api = server.admin();
  const acknowledged: string[] = [];
  const clashed: string[] = [];
  // Each label is sent twice, so half of the members of a commit fail.
  const insertPairs = (prefix: string) =>
    Promise.all(
      Array.from({ length: 16 }, async (_, client) => {
        for (let round = 0; round < 15; round++) {
          const label = `${prefix} ${client >> 1} ${round}`;
          const { error } = await api.from("entries").insert({ label });
          if (!error) acknowledged.push(label);
          if (error?.code === "23505") clashed.push(label);
        }
      }),
    );
  await insertPairs("roomy");
  expect(acknowledged).toHaveLength(120);

  const log = statSync(join(workspace.path, "data/database.sqlite-wal"));
  execFileSync("prlimit", [
    `--pid=${server.process.pid}`,
    `--fsize=${log.size + 100_000}:`,
  ]);
  await insertPairs("cramped");
  expect(acknowledged.length).toBeLessThan(240);
  expect(acknowledged).toEqual(expect.arrayContaining(clashed));
  await server.stop("SIGKILL");
  expect(await labels(await workspace.serve())).toEqual(acknowledged.sort());
});
