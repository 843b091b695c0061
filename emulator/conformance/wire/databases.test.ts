import pg from "pg";
import { expect, test } from "vitest";
import { Workspace } from "../harness/index.js";
import { connect, value } from "./client.js";

async function serve() {
  const server = await new Workspace({
    "migrations/1_notes.sql": `
      create role clerk login;
      create table notes (id int primary key, body text);
      insert into notes values (1, 'a'), (2, 'b');`,
  }).serve();
  const urlOf = (name: string) =>
    Object.assign(new URL(server.dbUrl), { pathname: name }).href;
  return { server, admin: await connect(server.dbUrl), urlOf };
}

const codeOf = (work: Promise<unknown>) =>
  work.then(
    () => "ok",
    (error: pg.DatabaseError) => error.code,
  );

test("a created database is blank, has the roles, and is listed until dropped", async () => {
  const { admin, urlOf } = await serve();
  await admin.query(`create database "shadow db" encoding = 'UTF8'`);
  const shadow = await connect(urlOf("shadow db"));
  await shadow.query(
    "create table notes (n int); grant select on notes to clerk, anon",
  );

  expect(await value(shadow, "select current_database()")).toBe("shadow db");
  expect(await value(shadow, "select to_regnamespace('auth')")).toBeNull();
  expect(await value(shadow, "select count(*)::int from notes")).toBe(0);
  expect(await value(admin, "select count(*)::int from notes")).toBe(2);
  const home = `select table_catalog from information_schema.tables where table_name = 'notes'`;
  expect(await value(shadow, home)).toBe("shadow db");
  const names = `select string_agg(datname, ',' order by datname) from pg_database where not datistemplate`;
  expect(await value(admin, names)).toBe("postgres,shadow db");
  expect(await value(shadow, names)).toBe("postgres,shadow db");

  await admin.query(`drop database "shadow db" with (force)`);
  expect(await value(admin, names)).toBe("postgres");
  await expect(shadow.query("select")).rejects.toThrow();
  expect(await codeOf(connect(urlOf("shadow db")))).toBe("3D000");
});

test("a template is copied with its rows, and the copy is on its own", async () => {
  const { admin, urlOf } = await serve();
  await admin.query("create database copy template postgres");
  const copy = await connect(urlOf("copy"));
  await copy.query("delete from notes where id = 1");
  expect(await value(copy, "select array_agg(id) from notes")).toEqual([2]);
  expect(await value(admin, "select count(*)::int from notes")).toBe(2);
});

test("a database that is in use is dropped once its client leaves", async () => {
  const { admin, urlOf } = await serve();
  await admin.query("create database busy");
  const client = new pg.Client(urlOf("busy"));
  await client.connect();
  const dropped = admin.query("drop database busy");
  expect(await codeOf(client.query("drop database busy"))).toBe("55006");
  await client.end();
  expect(await codeOf(dropped)).toBe("ok");
});

test("refuses what Postgres refuses", async () => {
  const { admin } = await serve();
  await admin.query("create database first");
  const refusals = {
    "create database first": "42P04",
    "create database template1": "42P04",
    "create database second template nowhere": "3D000",
    "create database second owner nobody": "42704",
    "drop database second": "3D000",
    "drop database if exists second": "ok",
    "drop database postgres": "55006",
    "do $$ begin create database second; end $$": "25001",
    "select 1; create database second": "25001",
    "begin; create database second": "25001",
    "rollback; set role anon": "ok",
    "create database second": "42501",
    "drop database first": "42501",
  };
  for (const [sql, code] of Object.entries(refusals))
    expect([sql, await codeOf(admin.query(sql))]).toEqual([sql, code]);
});

test("EXPLAIN gives the plan as JSON, with the rows that each node gave", async () => {
  const { admin } = await serve();
  const explain = `explain (analyze, format json)
    select * from notes a join notes b on b.id = a.id + 1 where a.body = $1`;
  expect(await value(admin, explain, ["a"])).toMatchObject([
    {
      "Execution Time": expect.any(Number),
      Plan: {
        "Node Type": "Nested Loop",
        "Actual Rows": 1,
        Plans: [
          { "Node Type": "Seq Scan", "Rows Removed by Filter": 1 },
          { "Index Name": "notes_pkey", "Actual Loops": 1 },
        ],
      },
    },
  ]);
});

test("EXPLAIN looks through EXECUTE, DECLARE and CREATE TABLE AS", async () => {
  const { admin } = await serve();
  await admin.query(
    "prepare one (int) as select * from notes where id = $1; create sequence drawn",
  );
  const copy =
    "create table copied as select nextval('drawn') from notes where id = 1";
  for (const statement of [
    "execute one(1)",
    "declare c cursor for select * from notes where id = 1",
    copy,
  ])
    expect(await value(admin, `explain ${statement}`)).toContain("notes_pkey");
  expect(await value(admin, "select to_regclass('copied')")).toBeNull();
  expect(await value(admin, `explain analyze ${copy}`)).toContain("rows=1");
  expect(
    await value(
      admin,
      "select array[nextval, nextval('drawn')]::text from copied",
    ),
  ).toBe("{1,2}");
});

test("plpgsql_check answers as the Supabase CLI's db lint asks it", async () => {
  const { admin } = await serve();
  await admin.query(`create extension plpgsql_check;
    create function sound() returns int language plpgsql as 'begin return 1; end';
    create function faulty() returns text language plpgsql as 'begin return (select bodi from notes); end'`);
  const { rows } =
    await admin.query(`select proname, plpgsql_check_function(oid, format := 'json')::json as found
    from pg_proc where proname in ('sound', 'faulty')`);
  expect(rows).toMatchObject([
    {
      proname: "faulty",
      found: { issues: [{ level: "error", sqlState: "42703" }] },
    },
  ]);
  expect(await value(admin, "select plpgsql_check_function('faulty()')")).toBe(
    'error:42703:1:RETURN:column "bodi" does not exist',
  );
});

test("the log has the last statement that did more than change a setting", async () => {
  const { server, admin: client } = await serve();
  const last = async (...statements: string[]) => {
    for (const sql of statements) await client.query(sql).catch(() => {});
    const log = await server.control("GET", "/requests?events=true");
    return (log as { path: string }[])[0]?.path;
  };
  const setting = "select set_config('app.a', 'b', true)";
  expect(await last("begin", "table notes", setting, "commit")).toBe(
    "table notes",
  );
  expect(await last(`${setting}, now()`)).toBe(`${setting}, now()`);
  expect(await last("table missing", "reset all")).toBe("table missing");
});
