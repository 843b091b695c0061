// A team's scripts: the server's life, and `supabase` meaning the emulator.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { findBinary } from "supabase-emulator";
import { expect, onTestFinished, test } from "vitest";
import { Workspace } from "../harness/index.js";
import { hasLinuxTools, hasSignals, isWindows } from "../harness/system.js";

const NOTES = { "migrations/1_notes.sql": "create table notes (body text);" };
const EXEC = ["exec", "--port", "0", "--"];
const NODE = [process.execPath, "--eval"];

const answers = (url: string) =>
  fetch(`${url}/auth/v1/health`).then(
    () => true,
    () => false,
  );

async function started(workspace: Workspace) {
  const { stdout, stderr } = await workspace.run([
    "start",
    "--port",
    "0",
    "-x",
    "studio,vector",
    "-o",
    "json",
  ]);
  onTestFinished(async () => void (await workspace.run(["stop"])));
  expect(stderr).toContain("Started");
  return JSON.parse(stdout) as Record<string, string>;
}

test("two checkouts run at once on their own data, until they are stopped", async () => {
  const [first, second] = [new Workspace(NOTES), new Workspace(NOTES)];
  const [{ API_URL }] = [await started(first), await started(second)];
  const count = async (workspace: Workspace) =>
    (
      await workspace.run([
        "db",
        "query",
        "-o",
        "csv",
        "select count(*) from notes",
      ])
    ).stdout;
  await first.run(["db", "query", "insert into notes values ('a')"]);
  expect([await count(first), await count(second)]).toEqual([
    "count\n1\n",
    "count\n0\n",
  ]);

  first.write({ "app/.keep": "" });
  const fromBelow = execFileSync(
    findBinary(),
    ["status", "-o", "env", "--override-name", "api.url=URL"],
    { cwd: join(first.path, "app") },
  );
  expect(String(fromBelow)).toContain(`\nURL="${API_URL}"\n`);
  expect((await first.run(["start"])).stderr).toContain("already running");
  const taken = await new Workspace(NOTES).run([
    "start",
    "--port",
    new URL(API_URL).port,
  ]);
  expect([taken.code, taken.stderr]).toEqual([
    1,
    expect.stringMatching(/in use by emulator(\.exe)? \(process \d+\)/),
  ]);

  expect((await first.run(["stop"])).code).toBe(0);
  expect([await answers(API_URL), await count(first)]).toEqual([
    false,
    "count\n1\n",
  ]);
  await first.run(["stop", "--no-backup"]);
  expect(await count(first)).toBe("count\n0\n");
});

test("start fails with the migration that fails", async () => {
  const workspace = new Workspace({ "migrations/1_bad.sql": "select 1/0;" });
  const { code, stderr } = await workspace.run(["start", "--port", "0"]);
  expect([code, stderr]).toEqual([
    1,
    expect.stringContaining("1_bad.sql:1: division by zero"),
  ]);
});

test("under exec, supabase acts on a server that stores nothing and ends with the command", async () => {
  const workspace = new Workspace(NOTES);
  const { code, stdout, stderr } = await workspace.run([
    ...EXEC,
    ...NODE,
    `
    const { SUPABASE_CLI_BINARY_OVERRIDE, SUPABASE_DB_URL, SUPABASE_URL } = process.env;
    const run = (line, cwd) => String(child_process.execSync(line, { cwd })).trim();
    const ask = (name) => \`supabase db query "select to_regclass('tags') as \${name}" -o csv\`;
    run("supabase start && supabase stop --no-backup");
    fs.writeFileSync("supabase/migrations/2_tags.sql", "create table tags ();");
    console.log(run(ask("before")));
    child_process.execFileSync(SUPABASE_CLI_BINARY_OVERRIDE, ["migration", "up", "--db-url", SUPABASE_DB_URL]);
    console.log(run(ask("after"), "/"));
    console.log(run("supabase --version"));
    console.log(SUPABASE_URL);
    process.exitCode = 7;`,
  ]);
  const lines = stdout.trim().split("\n");
  expect([code, lines.slice(0, -1)], stderr).toEqual([
    7,
    ["before", "NULL", "after", "tags", "3.5.0"],
  ]);
  expect(await answers(lines[5])).toBe(false);
  expect(existsSync(join(workspace.path, ".emulator"))).toBe(false);
});

test("an interrupted exec leaves nothing running", async () => {
  // On Windows, Node itself would end a child that is not detached.
  const script = `
    const sleep = "console.log(process.env.SUPABASE_URL); setTimeout(() => {}, 600_000)";
    child_process.spawn(process.execPath, ["--eval", sleep], { stdio: "inherit", detached: ${isWindows} });`;
  const exec = spawn(findBinary(), [...EXEC, ...NODE, script], {
    cwd: new Workspace(NOTES).path,
  });
  const [url] = await once(exec.stdout, "data");
  exec.kill("SIGTERM");
  // The output closes only once the sleeper, which shares it, has ended too.
  expect(await once(exec, "close")).toEqual(
    hasSignals ? [143, null] : [null, "SIGTERM"],
  );
  expect(await answers(String(url).trim())).toBe(false);
});

test.runIf(hasLinuxTools)(
  "at a terminal too, exec ends what its command leaves behind",
  () => {
    const script = `test -t 0; trap "" HUP; sleep 60 >/dev/null 2>&1 & echo $! >pid`;
    const line = `"$EMULATOR" ${EXEC.join(" ")} sh -ec '${script}'`;
    const cwd = new Workspace(NOTES).path;
    execFileSync("script", ["-qec", line, "/dev/null"], {
      cwd,
      env: { ...process.env, EMULATOR: findBinary() },
    });
    const id = readFileSync(join(cwd, "pid"), "utf8").trim();
    const command = `/proc/${id}/cmdline`;
    expect(existsSync(command) ? readFileSync(command, "utf8") : "").toBe("");
  },
);

test.runIf(hasSignals)(
  "functions serve changes the running server's functions for as long as it runs",
  async () => {
    const workspace = new Workspace({ "functions/hello/index.ts": "" });
    const { FUNCTIONS_URL } = await started(workspace);
    const isGuarded = async () =>
      (await fetch(`${FUNCTIONS_URL}/hello`)).status === 401;
    const serving = spawn(
      findBinary(),
      ["functions", "serve", "--no-verify-jwt"],
      { cwd: workspace.path },
    );
    await once(serving.stderr, "data");
    expect(await isGuarded()).toBe(false);
    serving.kill("SIGINT");
    await once(serving, "close");
    expect(await isGuarded()).toBe(true);
  },
);

test.each([
  "link --project-ref abc",
  "db push --remote",
  "db reset --linked",
  "db reset --db-url postgresql://postgres@db.example.com:5432/postgres",
  "functions deploy",
  "gen types typescript --project-id abc",
  "gen types --lang go",
  "inspect db locks",
])("`%s` fails, and names the real CLI", async (line) => {
  const { code, stderr } = await new Workspace(NOTES).run(line.split(" "));
  expect([code, stderr]).toEqual([
    1,
    expect.stringContaining("real Supabase CLI"),
  ]);
});

test("generated types take their helpers from the file in git's index", async () => {
  const workspace = new Workspace(NOTES);
  const generate = async () =>
    (await workspace.run(["gen", "types", "typescript", "--local"])).stdout;
  const helpers = "\n\nexport type TablesInsert<Theirs> = Theirs\n\n";
  const tracked =
    (await generate()).replace(
      /\n\ntype DatabaseWithout[^]*(?=export const Constants)/,
      helpers,
    ) + "\n";
  workspace.write({ "src/types.ts": tracked });
  for (const line of ["init -q", "add ."])
    execFileSync("git", line.split(" "), { cwd: workspace.path });
  workspace.write({ "src/types.ts": "" });
  expect(await generate()).toBe(tracked);
  workspace.writeProject({
    "migrations/2_tags.sql": "create table tags (name text);",
  });
  expect(await generate()).toMatch(/tags: \{[^]*Theirs/);
});

// types.txt is what the Supabase CLI 3.5.0 writes for types.sql on PostgreSQL 17, less its helpers.
test("generated types are those of CLI 3 where the file in git's index is", async () => {
  const read = (name: string) =>
    readFileSync(new URL(name, import.meta.url), "utf8");
  const workspace = new Workspace({
    "migrations/1_all.sql": read("types.sql"),
  });
  const withHelpers = (types: string) =>
    types.replace(
      /(?=export const Constants)/,
      "export type TablesInsert<T> = T\n\n",
    );
  const expected = withHelpers(read("types.txt"));
  workspace.write({ "types.ts": expected.replaceAll("notes", "stale") });
  for (const line of ["init -q", "add types.ts"])
    execFileSync("git", line.split(" "), { cwd: workspace.path });
  const { stdout } = await workspace.run([
    "gen",
    "types",
    "--schema",
    "public",
  ]);
  expect(stdout).toBe(expected);
});
