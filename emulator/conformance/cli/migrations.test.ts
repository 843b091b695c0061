import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Workspace, type Files } from "../harness/index.js";

const NOTES =
  "-- Notes; the first table\ncreate table notes (body text);\n\nselect ';';\n-- The end\n";

/** A project with two migrations and a seed, on stored data. */
function project(more: Files = {}) {
  const workspace = new Workspace({
    "migrations/20240101000000_notes.sql": NOTES,
    "migrations/20240102000000_tags.sql": "create table tags (name text);",
    "seed.sql": "insert into notes values ('seeded');",
    ...more,
  });
  const attempt = (line: string, ...rest: string[]) =>
    workspace.run([...line.split(" "), ...rest, "--data", "data"]);
  const run = async (line: string, ...rest: string[]) => {
    const finished = await attempt(line, ...rest);
    expect(finished.code, finished.stderr).toBe(0);
    return finished.stdout;
  };
  const column = async (sql: string) =>
    JSON.parse(await run("db query -o json", sql)).map(
      (row: object) => Object.values(row)[0],
    );
  const tables = () =>
    column(
      "select tablename from pg_tables where schemaname = 'public' order by 1",
    );
  const migrations = () =>
    readdirSync(join(workspace.path, "supabase/migrations"));
  return { workspace, attempt, run, column, tables, migrations };
}

test("the history holds each migration's statements, in data that lacked them too", async () => {
  const { run, column } = project();
  const statements = () =>
    column(
      "select statements from supabase_migrations.schema_migrations order by version",
    );
  const expected = [
    [
      "-- Notes; the first table\ncreate table notes (body text)",
      "select ';'",
      "-- The end",
    ],
    ["create table tags (name text)"],
  ];
  expect(await statements()).toEqual(expected);
  await run(
    "db query",
    "update supabase_migrations.schema_migrations set statements = null",
  );
  expect(await statements()).toEqual(expected);
});

test.each(["without", "with"])(
  "%s a server, a database that went back stays there until migration up",
  async (mode) => {
    const { workspace, attempt, run, column, tables } = project({
      "other.sql": "insert into notes values ('other');",
    });
    if (mode === "with") await workspace.serve();
    await run("db reset --version 20240101000000 --sql-paths oth*.sql");
    workspace.writeProject({ "migrations/3_empty.sql": "" });
    expect([await tables(), await column("table notes")]).toEqual([
      ["notes"],
      ["other"],
    ]);
    expect(await run("migration list --local -o json")).toContain(
      "   `20240102000000` | ` `              | `2024-01-02 00:00:00` \n",
    );
    await run("migration up");
    expect([await tables(), await column("table notes")]).toEqual([
      ["notes", "tags"],
      ["other"],
    ]);
    await run("migration down --last 2");
    expect([await tables(), await column("table notes")]).toEqual([
      ["notes"],
      ["seeded"],
    ]);
    await run("db reset --no-seed");
    expect([await tables(), await column("table notes")]).toEqual([
      ["notes", "tags"],
      [],
    ]);
    expect((await attempt("db reset --version 7")).stderr).toContain(
      "no migration supabase/migrations/7_*.sql",
    );
  },
);

test("migration up refuses what the Supabase CLI refuses, and repair runs nothing", async () => {
  const { workspace, attempt, run, tables } = project();
  await run("db reset");
  workspace.writeProject({
    "migrations/1_early.sql": "create table early ();",
    "migrations/3_skipped.sql": "create table skipped ();",
  });
  expect(await attempt("migration up")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--include-all"),
  });
  await run("migration repair --status applied 3");
  await run("db push --include-all --include-roles");
  expect(await tables()).toEqual(["early", "notes", "tags"]);
  await run(
    "db query",
    "insert into supabase_migrations.schema_migrations values ('9')",
  );
  expect((await attempt("migration up")).stderr).toContain(
    "--status reverted 9",
  );
});

test("db diff saves a change to the database as a migration, and squash joins them", async () => {
  const { workspace, attempt, run, column, tables, migrations } = project();
  await workspace.serve();
  await run(
    "sql -c",
    "alter table notes rename body to text; drop table tags; revoke delete on notes from anon",
  );
  const diff = await attempt("db diff");
  expect(diff.stdout).toBe(
    "alter table public.notes rename column body to text;\n\ndrop table public.tags;\n\nrevoke delete on table public.notes from anon;\n",
  );
  expect(diff.stderr).toContain("can lose data: drop table public.tags");
  expect(await run("db diff --schema storage")).toBe("");
  await run("db diff -f change");
  expect([migrations().length, await run("db diff")]).toEqual([3, ""]);
  await run("migration squash");
  await run("migration up");
  await run("db reset");
  expect(migrations()).toEqual([expect.stringMatching(/^\d{14}_change\.sql$/)]);
  expect([
    await tables(),
    await column("select has_table_privilege('anon', 'notes', 'delete')"),
  ]).toEqual([["notes"], [false]]);
});

test("db diff leads to the declarative schemas where there are some", async () => {
  const { run } = project({
    "schemas/all.sql":
      "create table notes (body text, done boolean not null default false); create table tags (name text);",
  });
  expect(await run("db diff")).toBe(
    "alter table public.notes add column done boolean not null default false;\n",
  );
});

test("a dump loads as a project", async () => {
  const { workspace, run } = project({ "roles.sql": "create role clerk;" });
  await run("db dump --local -f copy/migrations/1_all.sql");
  await run("db dump --data-only -s public -x public.tags -f copy/seed.sql");
  expect(await run("db dump --role-only")).toBe("create role clerk;\n");
  expect(
    readFileSync(join(workspace.path, "copy/seed.sql"), "utf8"),
  ).not.toContain("tags");
  const copy = await workspace.run([
    "db",
    "query",
    "table notes",
    "-o",
    "csv",
    "--project",
    "copy",
  ]);
  expect(copy.stdout).toBe("body\nseeded\n");
});

test("db query prints as the Supabase CLI does, and takes one statement", async () => {
  const { attempt, run } = project();
  expect(
    await run("db query", "select null as a, 1.50 as b, array[1, 2] as c"),
  ).toBe(
    "┌──────┬──────┬───────┐\n│ a    │ b    │ c     │\n├──────┼──────┼───────┤\n│ NULL │ 1.50 │ [1 2] │\n└──────┴──────┴───────┘\n",
  );
  expect(
    await run("db query -o json", "select 1 as n, date '2020-01-02' as d"),
  ).toBe('[\n  {\n    "d": "2020-01-02T00:00:00Z",\n    "n": 1\n  }\n]\n');
  expect((await attempt("db query", "select 1; select 2")).code).toBe(1);
  expect(
    (await attempt("db query --read-only", "delete from notes")).stderr,
  ).toContain("read-only");
});

test("lint and the advisors give findings under their names, and fail when asked", async () => {
  const { attempt } = project({
    "migrations/3_faults.sql": `
      create function broken() returns text language plpgsql set search_path = public as $$
      begin
        return (select title from notes);
      end $$;
      create function untidy() returns void language plpgsql as $$ declare spare integer; begin end $$;
      alter table notes enable row level security;
      create policy anyone on notes for update using (true);`,
  });
  const lint = await attempt("db lint --fail-on error");
  expect([lint.code, JSON.parse(lint.stdout)]).toMatchObject([
    1,
    [
      {
        function: "public.broken",
        issues: [
          {
            level: "error",
            sqlState: "42703",
            statement: { lineNumber: "3", text: "RETURN" },
          },
        ],
      },
      {
        function: "public.untidy",
        issues: [{ level: "warning", message: 'unused variable "spare"' }],
      },
    ],
  ]);
  const advice = await attempt("db advisors --type security");
  const found = JSON.parse(advice.stdout).map(
    (it: { name: string; metadata: { name: string } }) =>
      `${it.name} ${it.metadata.name}`,
  );
  expect([advice.code, found]).toEqual([
    0,
    [
      "function_search_path_mutable untidy",
      "rls_disabled_in_public tags",
      "rls_policy_always_true notes",
    ],
  ]);
  expect((await attempt("db advisors --fail-on error")).code).toBe(1);
});

test("new files are written inside the project, and never over another", async () => {
  const { workspace, attempt, run, migrations } = project();
  await workspace.run(["migration", "new", "piped"], "select 1;");
  await run("migration new second");
  const added = migrations().slice(2);
  expect(new Set(added.map((name) => name.slice(0, 14))).size).toBe(2);
  expect(
    readFileSync(join(workspace.path, "supabase/migrations", added[0]), "utf8"),
  ).toBe("select 1;");
  await run("test new first");
  await run("functions new hello");
  expect(
    existsSync(join(workspace.path, "supabase/functions/hello/index.ts")),
  ).toBe(true);
  for (const line of [
    "test new first",
    "test new ../../out",
    "functions new hello",
    "migration new ../out",
  ])
    expect((await attempt(line)).code, line).toBe(1);
});
