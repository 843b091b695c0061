// A request whose kind was quick is tried on the HTTP thread, shares its commit
// with others, and is run again if it turns out slow. None of that may show.
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import type { LaunchedEmulator } from "supabase-emulator";
import { expect, test } from "vitest";
import { Workspace } from "../harness/index.js";

const project = {
  "migrations/1_entries.sql": `
    create table entries (id serial primary key, label text unique);
    create function add(pause float8) returns int language sql as $$
      insert into entries default values; select pg_sleep(pause) where pause > 0;
      select lastval()::int $$;
    create function nap(pause float8) returns text stable language sql as $$
      select pg_sleep(pause)::text where pause > 0 $$;
    create function descend(n int) returns int language plpgsql as $$
      begin return case when n = 0 then 0 else descend(n - 1) + 1 end; end $$;`,
};

/** Calls a function often enough for it to be known as quick. */
async function warm(server: LaunchedEmulator, name: string, args: object) {
  for (let round = 0; round < 10; round++)
    await server.admin().rpc(name, args).throwOnError();
}

const labels = async (server: LaunchedEmulator) =>
  (await server.sql<{ label: string }>("select label from entries"))
    .map(({ label }) => label)
    .sort();

test("a slow call after quick ones happens once, and skips no id", async () => {
  const server = await new Workspace(project).serve();
  await warm(server, "add", { pause: 0 });
  expect((await server.admin().rpc("add", { pause: 0.1 })).data).toBe(11);
  expect(await labels(server)).toHaveLength(11);
});

test("a deep call after shallow ones has the whole stack", async () => {
  const server = await new Workspace(project).serve();
  await warm(server, "descend", { n: 0 });
  expect((await server.admin().rpc("descend", { n: 900 })).data).toBe(900);
});

test("slow calls after quick ones hold up no other request", async () => {
  const server = await new Workspace(project).serve();
  const api = server.admin();
  await warm(server, "nap", { pause: 0 });
  let awake = 0;
  for (let call = 0; call < 8; call++)
    void api.rpc("nap", { pause: 60 }).then(() => awake++);
  await warm(server, "descend", { n: 0 });
  expect(awake).toBe(0);
  await server.stop("SIGKILL");
});

test.runIf(process.platform === "linux")(
  "of many inserts at once, exactly the acknowledged ones are stored",
  async () => {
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
  },
);
