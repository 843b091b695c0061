// A large seeded state is kept in the data folder. Loading one leaves a mark
// that tells whether it was loaded again: the time of its bucket's row.
import {
  existsSync,
  readdirSync,
  statSync,
  truncateSync,
  utimesSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Workspace } from "../harness/index.js";

const seed = (label: string) => `
  insert into notes values (${label}, repeat('x', 9000000));
  select '2020-02-02 10:00+02'::timestamptz, '10:00'::time, random(), gen_random_uuid();`;

const project = (label: string) =>
  new Workspace({
    "config.toml": '[storage.buckets.files]\nobjects_path = "./files"',
    "files/deed.txt": "signed",
    "migrations/1_notes.sql": "create table notes (label text, padding text)",
    "seed.sql": seed(label),
  });

/** What the first sandbox of a new server has. */
async function restart(workspace: Workspace) {
  const server = await workspace.serve();
  const sandbox = await server.createSandbox();
  const [row] = await sandbox.sql<{ label: string; loaded: string }>(
    "select label, created_at::text loaded from notes, storage.buckets",
  );
  const files = sandbox.admin().storage.from("files");
  const file = await (await files.download("deed.txt")).data?.text();
  await sandbox.sql("delete from notes");
  await server.stop();
  return { ...row, file };
}

test("it is kept until what it was made from changes, or it is damaged", async () => {
  const workspace = project("'one'");
  const first = await restart(workspace);
  expect(first).toMatchObject({ label: "one", file: "signed" });
  expect(await restart(workspace)).toEqual(first);

  // The file keeps its length and its time.
  const path = join(workspace.path, "supabase/seed.sql");
  const { atime, mtime } = statSync(path);
  workspace.writeProject({ "seed.sql": seed("'two'") });
  utimesSync(path, atime, mtime);
  const second = await restart(workspace);
  expect(second.label).toBe("two");

  const cache = join(workspace.path, "data/seeded.cache");
  const [folder = "", ...others] = readdirSync(cache);
  expect(others).toEqual([]);
  truncateSync(join(cache, folder, "image.sqlite"), 1 << 20);
  const third = await restart(workspace);
  expect(third.label).toBe("two");
  expect(third.loaded).not.toBe(second.loaded);
});

test.for(["now()", "'today'::date", "clock_timestamp()"])(
  "a seed that reads %s is not kept",
  async (expression) => {
    const workspace = project(expression);
    await workspace.run(["reset", "--data", "data"]);
    expect(readdirSync(join(workspace.path, "data"))).toContain("files");
    expect(existsSync(join(workspace.path, "data/seeded.cache"))).toBe(false);
  },
);
