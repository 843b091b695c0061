import { expect, test } from "vitest";
import { Workspace } from "../harness/index.js";

const file = "migrations/1_schema.sql";
const explicitGrants = "[api]\nauto_expose_new_tables = false\n";

async function check(lines: string[], config = explicitGrants) {
  const workspace = new Workspace({
    "config.toml": config,
    [file]: lines.join("\n"),
  });
  const { code, stdout } = await workspace.run(["check", "--json"]);
  return { code, ...JSON.parse(stdout) };
}

test("counts the project's own objects, and not the platform's or an extension's", async () => {
  const { code, counts, problems } = await check([
    "create extension moddatetime;",
    "create schema private;",
    "create table private.log (at timestamptz);",
    "create table notes (id int, at timestamptz);",
    "create view ids as select id from notes;",
    "create function one() returns int language sql as 'select 1';",
    "create trigger touch before update on notes for each row execute function moddatetime(at);",
    "create policy everyone on notes using (true);",
    "create policy files on storage.objects using (true);",
    "insert into notes values (1), (2);",
  ]);
  expect({ code, problems }).toEqual({ code: 0, problems: [] });
  expect(counts).toEqual({
    migrations: 1,
    tables: 2,
    public_tables: 1,
    views: 1,
    functions: 1,
    triggers: 1,
    policies: 1,
    seeded_public_rows: 2,
  });
});

test("finds faults in bodies at their lines, as warnings", async () => {
  const { code, problems } = await check([
    "create table notes (id int);",
    "create function stamp() returns trigger",
    "language plpgsql as $$",
    "begin",
    "  new.updated_at := now();",
    "  return new;",
    "end $$;",
    "create trigger stamp before update on notes for each row execute function stamp();",
    "create table gone (id int);",
    "create function total() returns bigint language sql as 'select count(*) from gone';",
    "drop table gone;",
  ]);
  expect(code).toBe(0);
  expect(problems).toMatchObject([
    { severity: "warning", file, line: 5, code: "42703" },
    { severity: "warning", file, line: 10, code: "42P01" },
  ]);
});

test("knows transition tables, and temporary tables made from variables", async () => {
  const { problems } = await check([
    "create table notes (id int);",
    "create function tally() returns trigger language plpgsql as $$",
    "declare least_id int := 1;",
    "begin",
    "  create temp table picked as select id from added where id >= least_id;",
    "  perform id from picked;",
    "  return null;",
    "end $$;",
    "create trigger tally after insert on notes referencing new table as added execute function tally();",
  ]);
  expect(problems).toEqual([]);
});

test("tells what only the emulator lacks from what Postgres refuses too", async () => {
  const { code, problems } = await check([
    "create extension postgis with schema extensions;",
    "create table places (id int check (id in (select 1)));",
    "create function origin() returns geometry language sql as 'select st_buffer(st_point(0, 0), 1)';",
  ]);
  expect(code).toBe(1);
  expect(problems).toMatchObject([
    { severity: "error", line: 2, code: "0A000" },
    { severity: "unsupported", line: 3, code: "0A000" },
  ]);
});

test("warns of a policy that recurses", async () => {
  const { problems } = await check([
    "create table members (team int, who uuid);",
    "alter table members enable row level security;",
    "create policy same_team on members using (team in (select team from members));",
  ]);
  expect(problems).toMatchObject([
    { severity: "warning", line: 3, code: "42P17" },
  ]);
});

test("warns of open tables, and of those that rely on the default grants", async () => {
  const { code, problems } = await check(
    [
      "create table open (id int);",
      "create table granted (id int);",
      "alter table granted enable row level security;",
      "grant select on granted to authenticated;",
    ],
    "",
  );
  expect(code).toBe(0);
  expect(problems.map(({ message }) => message)).toEqual([
    expect.stringContaining("public.open has no row level security"),
    expect.stringMatching(/default grants .*: public\.open$/),
  ]);
});
