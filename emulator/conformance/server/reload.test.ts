import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Workspace } from "../harness/index.js";

async function serving() {
  const workspace = new Workspace({
    "migrations/1_t.sql": "create table t (n int);",
  });
  const server = await workspace.serve();
  await server.sql("insert into t values (1)");
  const rows = async () => (await server.anon().from("t").select()).data;
  return { workspace, server, rows };
}

test("a new migration applies and keeps the data", async () => {
  const { workspace, server, rows } = await serving();
  workspace.writeProject({
    "migrations/2_m.sql": "alter table t add m int default 2;",
  });
  await expect.poll(rows).toEqual([{ n: 1, m: 2 }]);
  await expect.poll(server.output).toContain("Applied migrations/2_m.sql");
  expect(await (await server.createSandbox()).sql("select m from t")).toEqual(
    [],
  );
});

test("a migration that starts empty applies once it is written", async () => {
  const { workspace, server, rows } = await serving();
  workspace.writeProject({
    "migrations/2_later.sql": "-- to do\n",
    "migrations/3_now.sql": "select 1;",
  });
  await expect.poll(server.output).toContain("Applied migrations/3_now.sql");
  workspace.writeProject({ "migrations/2_later.sql": "update t set n = 2;" });
  await expect.poll(rows).toEqual([{ n: 2 }]);
});

test("a broken migration is reported, and applies once mended", async () => {
  const { workspace, server, rows } = await serving();
  workspace.writeProject({
    "migrations/2_m.sql": "delete from t;\nselect nothing;",
  });
  await expect.poll(server.output).toContain("migrations/2_m.sql:2:");
  expect(await rows()).toEqual([{ n: 1 }]);
  expect(await (await server.createSandbox()).sql("table t")).toEqual([]);
  await expect(server.reset()).rejects.toThrow("migrations/2_m.sql:2:");
  workspace.writeProject({ "migrations/2_m.sql": "update t set n = 5;" });
  await expect.poll(rows).toEqual([{ n: 5 }]);
});

test("an edit to an applied migration names the command that rebuilds", async () => {
  const { workspace, server, rows } = await serving();
  workspace.writeProject({
    "migrations/1_t.sql": "create table t (other int);",
  });
  await expect
    .poll(server.output)
    .toMatch(/1_t.sql: was edited .*`emulator reset`/);
  expect(await rows()).toEqual([{ n: 1 }]);
  expect((await workspace.run(["reset", "--data", "data"])).code).toBe(0);
  expect(await server.sql("select other from t")).toEqual([]);
});

test("a removed migration is reported, and its data stays", async () => {
  const { workspace, server, rows } = await serving();
  rmSync(join(workspace.path, "supabase/migrations/1_t.sql"));
  await expect.poll(server.output).toContain("1_t.sql: was removed");
  expect(await rows()).toEqual([{ n: 1 }]);
});

test("config.toml reloads, unless it is broken", async () => {
  const { workspace, server, rows } = await serving();
  await server.sql("insert into t values (2)");
  workspace.writeProject({
    "config.toml": "[api]\nmax_rows = 1\n[storage.buckets.new]",
  });
  await expect.poll(rows).toHaveLength(1);
  expect((await server.admin().storage.getBucket("new")).error).toBeNull();
  workspace.writeProject({ "config.toml": "[api" });
  await expect.poll(server.output).toContain("config.toml:1:");
  expect(await rows()).toHaveLength(1);
});

test("a changed seed reaches new sandboxes, and not stored data", async () => {
  const { workspace, server, rows } = await serving();
  workspace.writeProject({ "seed.sql": "insert into t values (9);" });
  await expect
    .poll(async () => (await server.createSandbox()).sql("table t"))
    .toEqual([{ n: 9 }]);
  expect(await rows()).toEqual([{ n: 1 }]);
});
