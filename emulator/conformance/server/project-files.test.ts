// Project folders with things lying about in them.
import { join } from "node:path";
import { expect, test } from "vitest";
import { Workspace } from "../harness/index.js";

const project = { "migrations/1_t.sql": "create table t ()" };

test("a stray supabase/supabase/ is not taken for the project", async () => {
  const workspace = new Workspace({ ...project, "supabase/.gitignore": "" });
  const inside = join(workspace.path, "supabase");
  for (const place of [{ project: "supabase" }, { cwd: inside }]) {
    const server = await workspace.serve({ ...place, data: undefined });
    expect(await server.sql("table t")).toEqual([]);
  }
});

test("check counts the empty migrations that the Supabase CLI applies", async () => {
  const { stdout } = await new Workspace({
    ...project,
    "migrations/2_later.sql": "-- Nothing yet.",
    "migrations/skipped.sql": "select 1",
  }).run(["check", "--json"]);
  expect(JSON.parse(stdout).counts.migrations).toBe(2);
});
