import { expect } from "vitest";
import { testOn } from "../harness/index.js";
import { connect, value } from "./client.js";

const test = testOn({
  "config.toml": "",
  "migrations/1_links.sql": `
    create extension dblink with schema extensions;
    create table log (id int primary key, note text);
    create role clerk login password 'secret';`,
});

const here = "'host=db dbname=postgres user=postgres password=postgres'";

test("what a link commits outlives its caller's rollback", async ({
  sandbox,
}) => {
  const db = await connect(sandbox.dbUrl);
  await db.query("begin; insert into log values (1, 'own')");
  expect(
    await value(
      db,
      `select dblink_exec(${here}, 'insert into log values (2, null)')`,
    ),
  ).toBe("INSERT 0 1");
  const seen = await db.query(
    `select * from dblink(${here}, 'select id, note from log') as t (id int, note text)`,
  );
  expect(seen.rows).toEqual([{ id: 2, note: null }]);
  await db.query("rollback");
  expect(await sandbox.sql("select id from log")).toEqual([{ id: 2 }]);
});

test("a named link waits for its caller's lock while the caller goes on", async ({
  sandbox,
}) => {
  const db = await connect(sandbox.dbUrl);
  await db.query(`select dblink_connect('other', ${here})`);
  await db.query("begin; insert into log values (1, 'first')");
  await db.query(
    "select dblink_send_query('other', 'insert into log values (1, null)'), pg_sleep(0.05)",
  );
  expect(await value(db, "select dblink_is_busy('other')")).toBe(1);
  await db.query("commit");
  await expect(
    db.query("select * from dblink_get_result('other') as t (status text)"),
  ).rejects.toMatchObject({ code: "23505" });
  expect(
    await value(db, "select dblink_exec('other', 'select 1 / 0', false)"),
  ).toBe("ERROR");
  expect(await value(db, "select dblink_get_connections()")).toEqual(["other"]);
  await db.query("select dblink_disconnect('other')");
  await expect(
    db.query("select dblink_is_busy('other')"),
  ).rejects.toMatchObject({ code: "08003" });
});

test("a link gets in only where it would on Supabase", async ({ sandbox }) => {
  const db = await connect(sandbox.dbUrl);
  const user = (address: string) =>
    value(
      db,
      "select * from dblink($1, 'select current_user') as t (name text)",
      [address],
    ).catch((error) => error.code);
  expect(await user("postgresql://clerk:secret@db:5432/postgres")).toBe(
    "clerk",
  );
  expect(await user("host=db dbname=postgres user=clerk password=wrong")).toBe(
    "08001",
  );
  expect(await user("dbname=postgres")).toBe("2F003");
  expect(await user("host=localhost password=postgres")).toBe("2F003");
  expect(await user("host=db port=5433 password=postgres")).toBe("0A000");
});
