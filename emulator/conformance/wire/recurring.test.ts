// A connection keeps the plans of statements that recur. None of that may show.
import type pg from "pg";
import { expect } from "vitest";
import { testOn } from "../harness/index.js";
import { connect, value } from "./client.js";

const test = testOn({
  "migrations/1_stock.sql": `
    create type grade as enum ('a', 'b');
    create domain code as varchar(3) check (value <> 'bad');
    create table stock (
      id int primary key, small smallint, big bigint, price numeric(6, 2), name code,
      padded char(3), day date, seen timestamptz, span interval minute, grade grade,
      key uuid, details jsonb, tags text[]
    );
    alter table stock enable row level security;
    create policy even on stock to anon using (id % 2 = 0);
    grant select on stock to anon;`,
});

/** The rows and their types, or the error. */
async function outcome(client: pg.Client, sql: string) {
  try {
    const { rows, rowCount, fields } = await client.query(sql);
    return { rows, rowCount, types: fields.map((it) => it.dataTypeID) };
  } catch (error) {
    const { code, message, position } = error as pg.DatabaseError;
    return { code, message, position };
  }
}

const LITERALS = {
  small: ["1", "-2", "70000", "'3'", "'x'", "2.5"],
  big: ["5", "2147483647", "2147483648", "-2147483648"],
  price: ["1.5", "1.005", "-0.0", "99999.0", "'2'", "7"],
  name: ["'ab'", "'it''s'", "'bad'", "'a   '", "''"],
  padded: ["'a'", "'a '", "'abcd'"],
  day: ["'2024-01-02'", "'01/02/2024'", "'2024-13-40'"],
  seen: ["'2024-01-02 03:04'", "'2024-01-02 03:04+05'", "'soon'"],
  span: ["'5'", "'6'", "'1 hour'"],
  grade: ["'a'", "'b'", "'c'"],
  key: ["'00000000-0000-0000-0000-000000000001'::uuid", "'no'::uuid"],
  details: [`'{"a": 1}'`, "'[]'", "'{'"],
  tags: ["'{a}'", "'{b,c}'", "'a'"],
};

test("statements that differ only in values do what each does alone", async ({
  emulator,
}) => {
  const [kept, fresh] = await Promise.all(
    [1, 2].map(async () => connect((await emulator.createSandbox()).dbUrl)),
  );
  let seed = 7;
  const pick = <T>(items: T[]) =>
    items[(seed = (seed * 48271) % 2147483647) % items.length];
  let id = 0;
  for (const [column, literals] of Object.entries(LITERALS)) {
    for (let round = 0; round < 12; round++) {
      const statements = [
        `insert into stock (id, ${column}) values (${++id}, ${pick(literals)}) returning ${column}::text`,
        `select id from stock where ${column} = ${pick(literals)} order by 1`,
        `update stock set ${column} = ${pick(literals)} where id = ${pick([id, 0])}`,
        `update stock set big = id + ${pick(LITERALS.big)} where id = ${id} returning big`,
      ];
      for (const sql of statements) {
        // A comment of its own makes it a statement that has never come.
        const alone = await outcome(fresh, `${sql} -- ${id}`);
        expect(await outcome(kept, sql), sql).toEqual(alone);
      }
      if (round === 8) {
        const sql = `set datestyle = ${pick(["dmy", "mdy"])}; set timezone = ${pick([3, -4])}`;
        await Promise.all([kept.query(sql), fresh.query(sql)]);
      }
    }
  }
});

test.for([
  ["in its text", (id: number) => [`select * from stock where id = ${id}`]],
  [
    "as a parameter",
    (id: number) => ["select * from stock where id = $1", [id]],
  ],
] as [string, (id: number) => [string, unknown[]?]][])(
  "a statement with a value %s follows the role and the definitions",
  async ([, statement], { sandbox }) => {
    const [client, other] = await Promise.all(
      [1, 2].map(() => connect(sandbox.dbUrl)),
    );
    await other.query("insert into stock (id) select generate_series(1, 4)");
    const ids = async () => {
      const found = [];
      for (const id of [1, 2, 3, 4])
        found.push(await value(client, ...statement(id)));
      return found;
    };
    expect([await ids(), await ids()][1]).toEqual([1, 2, 3, 4]);

    await client.query("set role anon");
    expect(await ids()).toEqual([undefined, 2, undefined, 4]);
    await other.query("alter policy even on stock using (id > 2)");
    expect(await ids()).toEqual([undefined, undefined, 3, 4]);
    await other.query("alter table stock add extra int");
    const { fields, rows } = await client.query(...statement(3));
    expect([rows[0].id, fields.at(-1)?.name]).toEqual([3, "extra"]);
    await other.query("revoke select on stock from anon");
    await expect(ids()).rejects.toMatchObject({ code: "42501" });
  },
);
