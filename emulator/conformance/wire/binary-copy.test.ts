import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import postgres from "postgres";
import { expect, onTestFinished } from "vitest";
import { testOn } from "../harness/index.js";

const test = testOn({
  "config.toml": "",
  "migrations/1_items.sql": `
    create table items (id int primary key, name text, price numeric(4, 2), seen timestamptz, sizes float8[]);
    create extension vector with schema extensions;
    create type pair as (n int, label text);
    create table shapes (embedding extensions.vector(2), place point, parts pair);`,
});

/** Two rows, as PostgreSQL 17 sent them. */
const recorded = Buffer.from(
  "5047434f50590aff0d0a00000000000000000000050000000400000001000000046109" +
    "625c0000000c000200000000000200011388000000080002b59098fc22000000002400" +
    "00000100000001000002bd0000000200000001000000083fb999999999999affffffff" +
    "00050000000400000002ffffffffffffffffffffffffffffffffffff",
  "hex",
);

function connect(url: string) {
  const sql = postgres(url, { max: 1 });
  onTestFinished(() => sql.end({ timeout: 0 }));
  return {
    read: async (copy: string) => buffer(await sql.unsafe(copy).readable()),
    write: async (copy: string, data: Buffer) =>
      pipeline(Readable.from([data]), await sql.unsafe(copy).writable()),
  };
}

test("binary COPY reads and writes Postgres's bytes", async ({ sandbox }) => {
  const { read, write } = connect(sandbox.dbUrl);
  await write("copy items from stdin (format binary)", recorded);
  expect(
    await sandbox.sql("select name, price::text, sizes::text from items"),
  ).toEqual([
    { name: "a\tb\\", price: "1.50", sizes: "{0.1,NULL}" },
    { name: null, price: null, sizes: null },
  ]);
  expect(await read("copy items to stdout binary")).toEqual(recorded);
  await expect(
    read("copy items to stdout (format binary, null '')"),
  ).rejects.toMatchObject({ code: "42601" });
});

test("vectors, points and rows come back as they went", async ({ sandbox }) => {
  const { read, write } = connect(sandbox.dbUrl);
  await sandbox.sql("insert into shapes values ('[1,0.5]', '(1,2)', '(3,x)')");
  await write(
    "copy shapes from stdin binary",
    await read("copy shapes to stdout binary"),
  );
  expect(await sandbox.sql("select shapes::text as it from shapes")).toEqual(
    Array(2).fill({ it: '("[1,0.5]","(1,2)","(3,x)")' }),
  );
});
