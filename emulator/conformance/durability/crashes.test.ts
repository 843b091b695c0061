import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { findBinary, type LaunchedEmulator } from "supabase-emulator";
import { expect, onTestFinished, test } from "vitest";
import { holding, waiting } from "../concurrency/gates.js";
import { Workspace } from "../harness/index.js";
import { hasLinuxTools } from "../harness/system.js";
import { connect } from "../wire/client.js";

/** Each entry writes a second row, so half a transaction would show. */
const project = {
  "migrations/1_ledger.sql": `
    create table entries (id serial primary key, label text unique, padding text);
    create table echoes (entry int primary key references entries);
    create function echo() returns trigger language plpgsql as $$
      begin insert into echoes values (new.id); return null; end $$;
    create trigger echo after insert on entries for each row execute function echo();
    insert into storage.buckets (id, name) values ('files', 'files');`,
};

async function labels(server: LaunchedEmulator) {
  const rows = await server.sql<{ label: string; whole: boolean }>(
    "select label, entry = id as whole from entries full join echoes on entry = id",
  );
  expect(rows.filter(({ whole }) => !whole)).toEqual([]);
  return rows.map(({ label }) => label);
}

/** The file that holds the database's latest commits. */
function log(workspace: Workspace) {
  const path = join(workspace.path, "data", "database.sqlite-wal");
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

/** Not all writers need end: Wine can leave a killed process's connections open. */
const untilKilled = (server: LaunchedEmulator, writers: Promise<void>[]) =>
  Promise.race([once(server.process, "exit"), Promise.allSettled(writers)]);

test("after kill -9, every acknowledged row and file is there", async () => {
  const workspace = new Workspace(project);
  const acknowledged = { rows: [] as string[], files: [] as string[] };
  for (const writes of [5, 40, 90]) {
    const server = await workspace.serve();
    const api = server.admin();
    let count = 0;
    const write = async (kind: "rows" | "files") => {
      while (!server.process.killed) {
        const label = `${writes}-${count++}`;
        const { error } =
          kind === "rows"
            ? await api.from("entries").insert({ label })
            : await api.storage.from("files").upload(label, label);
        if (!error) acknowledged[kind].push(label);
        if (count >= writes) await server.stop("SIGKILL");
      }
    };
    const kinds = ["rows", "rows", "rows", "files"] as const;
    await untilKilled(server, kinds.map(write));
  }

  const server = await workspace.serve();
  expect(acknowledged.rows.length).toBeGreaterThan(30);
  expect(await labels(server)).toEqual(
    expect.arrayContaining(acknowledged.rows),
  );
  const bucket = server.admin().storage.from("files");
  const listed = (await bucket.list("", { limit: 1000 })).data!.map(
    ({ name }) => name,
  );
  expect(listed).toEqual(expect.arrayContaining(acknowledged.files));
  for (const name of listed)
    expect(await (await bucket.download(name)).data?.text()).toBe(name);
  expect(
    (await server.admin().from("entries").insert({ label: "after" })).error,
  ).toBeNull();
});

test("after kill -9 among many open transactions, each is whole or absent", async () => {
  const workspace = new Workspace({
    ...project,
    "migrations/2_totals.sql": `
      create table totals (id int primary key, n int);
      insert into totals values (0, 0), (1, 0), (2, 0);`,
  });
  const acknowledged: string[] = [];
  for (const commits of [10, 80, 200]) {
    const server = await workspace.serve();
    await holding(server.dbUrl, "insert into entries (label) values ('never')");
    const clients = await Promise.all(
      Array.from({ length: 12 }, () => connect(server.dbUrl)),
    );
    let count = 0;
    const writers = clients.map(async (client, writer) => {
      for (;;) {
        const name = `${commits}-${count++}`;
        await client.query(
          `begin; insert into entries (label) values ('${name}/a')`,
        );
        await client.query(
          `update totals set n = n + 2 where id = ${writer % 3}`,
        );
        await client.query(
          `insert into entries (label) values ('${name}/b'); commit`,
        );
        if (acknowledged.push(`${name}/a`) >= commits)
          await server.stop("SIGKILL");
      }
    });
    await untilKilled(server, writers);
    expect(acknowledged.length).toBeGreaterThanOrEqual(commits);
  }

  const server = await workspace.serve();
  const found = await labels(server);
  const firsts = found.filter((label) => label.endsWith("/a"));
  expect(firsts).toEqual(expect.arrayContaining(acknowledged));
  expect(found.sort()).toEqual(
    firsts.flatMap((label) => [label, label.replace("/a", "/b")]).sort(),
  );
  expect(await server.sql("select sum(n)::int from totals")).toEqual([
    { sum: found.length },
  ]);
  // No number that a stored row has is handed out again.
  const fresh =
    "select nextval('entries_id_seq') > (select max(id) from entries) as fresh";
  expect(await server.sql(fresh)).toEqual([{ fresh: true }]);
});

test("writers that never pause keep the log short, and lose nothing to kill -9", async () => {
  const workspace = new Workspace(project);
  const server = await workspace.serve();
  const acknowledged: string[] = [];
  const writers = ["a", "b", "c"].map(async (writer) => {
    const client = await connect(server.dbUrl);
    for (let count = 0; ; count++) {
      await client.query(
        "insert into entries (label, padding) values ($1, repeat('x', 400000))",
        [writer + count],
      );
      if (acknowledged.push(writer + count) >= 400)
        await server.stop("SIGKILL");
    }
  });
  await untilKilled(server, writers);

  // They wrote 160 MB.
  expect(acknowledged.length).toBeGreaterThanOrEqual(400);
  expect(log(workspace)).toBeLessThan(80e6);
  const restarted = await workspace.serve();
  expect(await labels(restarted)).toEqual(expect.arrayContaining(acknowledged));
  expect(
    await restarted.sql("select distinct length(padding) from entries"),
  ).toEqual([{ length: 400000 }]);
});

test("after kill -9 during a migration, none of it is applied", async () => {
  const workspace = new Workspace(project);
  // Without --keep-going, it would first be tried on a copy in memory.
  const first = await workspace.serve({ args: ["--keep-going"] });
  await first.sql("insert into entries (label) values ('before')");
  const gate = await holding(first.dbUrl, "select pg_advisory_xact_lock(1)");

  const migration = `
    create table later (id int);
    insert into entries (label, padding) select n, repeat('x', 100000) from generate_series(1, 80) n;`;
  workspace.writeProject({
    "migrations/2_later.sql": `${migration} select pg_advisory_xact_lock(1);`,
  });
  await waiting(gate, 1);
  await first.stop("SIGKILL");

  workspace.writeProject({ "migrations/2_later.sql": migration });
  expect(await labels(await workspace.serve())).toHaveLength(81);
});

test("after kill -9 during the first load, the next start loads it all", async () => {
  const seed = "insert into entries (label) values ('seeded');";
  const workspace = new Workspace({
    ...project,
    "seed.sql": `${seed} select pg_sleep(60);`,
  });
  const args = ["serve", "--data", "data", "--port", "0"];
  const doomed = spawn(findBinary(), args, {
    cwd: workspace.path,
    stdio: "ignore",
  });
  onTestFinished(() => void doomed.kill("SIGKILL"));
  await expect.poll(() => log(workspace)).toBeGreaterThan(0);
  doomed.kill("SIGKILL");
  await once(doomed, "exit");

  workspace.writeProject({ "seed.sql": seed });
  expect(await labels(await workspace.serve())).toEqual(["seeded"]);
});

test("after kill -9, commands do not look for the dead server", async () => {
  const workspace = new Workspace(project);
  await (await workspace.serve()).stop("SIGKILL");
  const announcement = join(workspace.path, "data/server.json");
  expect(existsSync(announcement)).toBe(true);
  const args = ["sql", "--data", "data", "-c", "table entries"];
  expect(await workspace.run(args)).toMatchObject({ code: 0 });
  expect(existsSync(announcement)).toBe(false);
});

test.runIf(hasLinuxTools)(
  "a disk that takes no more gives an error, and recovers",
  async () => {
    const workspace = new Workspace(project);
    const server = await workspace.serve();
    const limitFiles = (size: number | "unlimited") =>
      execFileSync("prlimit", [
        `--pid=${server.process.pid}`,
        `--fsize=${size}:`,
      ]);
    const entries = server.admin().from("entries");
    const bucket = server.admin().storage.from("files");
    const padding = "x".repeat(log(workspace) + 1_000_000);
    await entries.insert({ label: "before" });

    limitFiles(log(workspace) + 100_000);
    expect(
      (await entries.insert({ label: "refused", padding })).error?.message,
    ).toContain("database file");
    expect((await bucket.upload("refused", padding)).error).not.toBeNull();
    expect(await labels(server)).toEqual(["before"]);

    limitFiles("unlimited");
    expect((await bucket.upload("after", padding)).error).toBeNull();
    expect(
      (await entries.insert({ label: "after", padding })).error,
    ).toBeNull();
    await server.stop("SIGKILL");
    const restarted = await workspace.serve();
    expect((await labels(restarted)).sort()).toEqual(["after", "before"]);
    expect(
      (await restarted.admin().storage.from("files").list()).data,
    ).toMatchObject([{ name: "after" }]);
  },
);

test.for(["SIGTERM", "SIGINT"] as const)(
  "%s stops cleanly, even during an endless statement",
  async (signal) => {
    const workspace = new Workspace(project);
    const server = await workspace.serve();
    await server.sql("insert into entries (label) values ('kept')");
    const endless = `do $$ begin
    insert into entries (label, padding) values ('lost', repeat('x', 8000000));
    perform pg_advisory_xact_lock(1);
    loop end loop; end $$`;
    const running = server.sql(endless).catch(() => "ended");
    const locks = "select from pg_locks where locktype = 'advisory'";
    await expect.poll(() => server.sql(locks)).toHaveLength(1);
    expect(await server.stop(signal)).toBe(0);
    expect(await running).toBe("ended");
    expect(await labels(await workspace.serve())).toEqual(["kept"]);
  },
);

test.runIf(hasLinuxTools).for(["SIGTERM", "SIGINT"] as const)(
  "%s ends a function's process, even one in an endless loop",
  async (signal) => {
    const resolve = createRequire(import.meta.url).resolve;
    const deno = join(resolve("deno/bin.cjs"), "../deno");
    const server = await new Workspace({
      "emulator.toml": `deno = ${JSON.stringify(deno)}`,
      "functions/spin/index.ts": `Deno.serve(({ method }) => {
        if (method === "GET") return Response.json(Deno.pid);
        console.log("spinning");
        for (;;);
      });`,
    }).serve();
    const { functions } = server.anon();
    const { data: pid } = await functions.invoke("spin", { method: "GET" });
    const isAlive = () => {
      try {
        return !readFileSync(`/proc/${pid}/status`, "utf8").includes("zombie");
      } catch {
        return false;
      }
    };
    onTestFinished(() => void (isAlive() && process.kill(pid, "SIGKILL")));
    void functions.invoke("spin");
    await expect.poll(server.output).toContain("spinning");
    expect(await server.stop(signal)).toBe(0);
    await expect.poll(isAlive).toBe(false);
  },
);
