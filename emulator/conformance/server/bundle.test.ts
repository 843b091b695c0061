import {
  mkdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Workspace } from "../harness/index.js";
import { hasLinks } from "../harness/system.js";

const migration = { "migrations/1_notes.sql": "create table notes (n int)" };
const insert = (n: number) => `insert into notes values (${n})`;
const all = "select n from notes order by n";

test("a bundle serves its project, state and site from another folder, and keeps its data", async () => {
  const maker = new Workspace({ ...migration, ".env": "A=1" });
  maker.write({ "dist/index.html": "The site", ".env": "B=2" });
  await maker.run(["sql", "-c", insert(1)]);
  const made = await maker.run(["bundle", "demo.exe", "--site", "dist"]);
  expect(made.stderr).toContain("../.env is outside the project's folder");
  expect(made.stderr).toContain(": .env is in the bundle");
  expect(made.code).toBe(0);

  const [stick, elsewhere] = [new Workspace(), new Workspace()];
  const bundle = join(stick.path, "renamed.exe");
  renameSync(join(maker.path, "demo.exe"), bundle);
  maker.remove();
  vi.stubEnv("EMULATOR_BIN", bundle);
  onTestFinished(() => void vi.unstubAllEnvs());

  // From whichever folder it is run, its data is beside it.
  await elsewhere.run(["sql", "-c", insert(2)]);
  const stored = async () =>
    JSON.parse((await stick.run(["sql", "-c", all, "-o", "json"])).stdout);
  expect(await stored()).toEqual([{ n: 1 }, { n: 2 }]);
  await stick.run(["reset"]);
  expect(await stored()).toEqual([{ n: 1 }]);

  const command = ["supabase", "db", "query", "-o", "csv", all];
  const ran = await elsewhere.run(["exec", "--port", "0", "--", ...command]);
  expect(ran.stdout, ran.stderr).toBe("n\n1\n");

  const server = await elsewhere.serve();
  expect(await server.sql(all)).toEqual([{ n: 1 }]);
  expect(await (await fetch(server.status.api_url)).text()).toBe("The site");

  const damaged = readFileSync(bundle);
  damaged.fill(0, damaged.length - 60, damaged.length - 40);
  const copy = join(elsewhere.path, "damaged.exe");
  writeFileSync(copy, damaged, { mode: 0o755 });
  vi.stubEnv("EMULATOR_BIN", copy);
  expect((await stick.run(["status"])).stderr).toContain("Copy it again");
});

test.each([
  [["supabase/demo"], "Write the bundle outside"],
  [["other.exe"], "exists and is not a bundle"],
  [["demo", "--site", "empty"], "empty has no index.html"],
])("bundle %s is refused", async (args, message) => {
  const workspace = new Workspace(migration);
  workspace.write({ "other.exe": "Something else" });
  mkdirSync(join(workspace.path, "empty"));
  const { code, stderr } = await workspace.run(["bundle", ...args]);
  expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
});

test.runIf(hasLinks)("a site with a link out of it is refused", async () => {
  const workspace = new Workspace(migration);
  workspace.write({ secret: "", "site/index.html": "" });
  symlinkSync("../secret", join(workspace.path, "site/leak"));
  expect(
    await workspace.run(["bundle", "demo", "--site", "site"]),
  ).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("leak is a link to something outside"),
  });
});
