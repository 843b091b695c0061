import { once } from "node:events";
import { createConnection } from "node:net";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import pg from "pg";
import postgres from "postgres";
import { describe, expect, onTestFinished } from "vitest";
import { testOn } from "../harness/index.js";
import { connect, value } from "./client.js";

const test = testOn({
  "migrations/1_items.sql": `
    create table items (
      id serial primary key,
      name text not null unique,
      tags text[],
      details jsonb,
      added timestamptz default '2024-05-06 07:08:09Z'
    );`,
});

function postgresJs(url: string) {
  const sql = postgres(url, { onnotice: () => {} });
  onTestFinished(() => sql.end({ timeout: 0 }));
  return sql;
}

describe("connecting", () => {
  test.for([
    [{ pathname: "/gone" }, "3D000"],
    [{ username: "nobody" }, "28000"],
    [{ username: "anon" }, "28000"],
  ])("refuses %o", async ([change, code], { sandbox }) => {
    const url = Object.assign(new URL(sandbox.dbUrl), change).href;
    await expect(connect(url)).rejects.toMatchObject({ code });
  });

  test("takes settings from the start-up message", async ({ sandbox }) => {
    const options = "-c timezone=Asia/Kolkata";
    const client = await connect(sandbox.dbUrl, { options });
    await client.query("set timezone = 'UTC'; reset timezone");
    expect(await value(client, "show timezone")).toBe("Asia/Kolkata");
  });

  test("a sandbox's URL reaches only that sandbox", async ({
    emulator,
    sandbox,
  }) => {
    await (
      await connect(sandbox.dbUrl)
    ).query("insert into items (name) values ('a')");
    expect((await sandbox.anon().from("items").select()).data).toHaveLength(1);
    expect(
      await value(await connect(emulator.dbUrl), "select count(*) from items"),
    ).toBe("0");
  });

  test("deleting a sandbox ends its connections", async ({ emulator }) => {
    const sandbox = await emulator.createSandbox();
    const client = await connect(sandbox.dbUrl);
    const ended = new Promise((done) => client.once("end", done));
    await sandbox.delete();
    await ended;
    await expect(client.query("select 1")).rejects.toThrow();
  });

  test("bytes that are not the protocol end only that connection", async ({
    sandbox,
  }) => {
    const socket = createConnection(
      Number(new URL(sandbox.dbUrl).port),
      "127.0.0.1",
    );
    socket.write("GET / HTTP/1.1\r\n\r\n");
    expect(await text(socket)).toContain("08P01");
    expect(await value(await connect(sandbox.dbUrl), "select 1")).toBe(1);
  });
});

describe("node-postgres", () => {
  test("an error has Postgres's fields", async ({ sandbox }) => {
    const client = await connect(sandbox.dbUrl);
    await expect(
      client.query("insert into items (name) values ($1), ($1)", ["a"]),
    ).rejects.toMatchObject({
      code: "23505",
      detail: "Key (name)=(a) already exists.",
      schema: "public",
      table: "items",
      constraint: "items_name_key",
    });
    await expect(client.query("select 'é', nope")).rejects.toMatchObject({
      code: "42703",
      position: "13",
    });
    await expect(client.query("select $1::int", ["x"])).rejects.toMatchObject({
      code: "22P02",
    });
    await expect(
      client.query("select $1::int, $2::int", [1]),
    ).rejects.toMatchObject({ code: "08P01" });
  });

  test("parameters and results have their types", async ({ sandbox }) => {
    const client = await connect(sandbox.dbUrl);
    const item = { name: "it's", tags: ["a,b", null], details: { n: 1 } };
    const { rows, rowCount, command } = await client.query(
      "insert into items (name, tags, details) values ($1, $2, $3) returning *",
      Object.values(item),
    );
    expect({ rows, rowCount, command }).toEqual({
      rows: [{ id: 1, ...item, added: new Date("2024-05-06T07:08:09Z") }],
      rowCount: 1,
      command: "INSERT",
    });
  });

  test("statements sent together are one transaction", async ({ sandbox }) => {
    const client = await connect(sandbox.dbUrl);
    await expect(
      client.query("insert into items (name) values ('a'); select 1 / 0"),
    ).rejects.toMatchObject({ code: "22012" });
    expect(await value(client, "select count(*) from items")).toBe("0");
  });

  test("a named statement notices that its result has changed", async ({
    sandbox,
  }) => {
    const client = await connect(sandbox.dbUrl);
    const statement = { name: "all", text: "select * from items" };
    await client.query(statement);
    await client.query("alter table items add column extra int");
    await expect(client.query(statement)).rejects.toMatchObject({
      code: "0A000",
    });
  });

  test("notices and notifications arrive", async ({ sandbox }) => {
    const listener = await connect(sandbox.dbUrl);
    const notice = once(listener, "notice");
    await listener.query(
      "listen news; do $$ begin raise notice 'hello'; end $$",
    );
    expect(await notice).toMatchObject([{ message: "hello" }]);

    const heard = once(listener, "notification");
    const sender = await connect(sandbox.dbUrl);
    await sender.query(
      "begin; notify news, 'undone'; rollback; select pg_notify('news', 'kept')",
    );
    expect(await heard).toMatchObject([{ channel: "news", payload: "kept" }]);
  });

  // The bytes are PostgreSQL 17's, from each type's send function.
  test.for([
    ["int2", "-2", "fffe"],
    ["int8", "5", "0000000000000005"],
    ["numeric", "-12345.6700", "0003000140000004000109291a2c"],
    ["numeric", "0.00001", "0001fffe0000000503e8"],
    ["date", "2000-01-02", "00000001"],
    ["timestamptz", "2000-01-01 00:00:01+00", "00000000000f4240"],
    ["interval", "1 mon 2 days", "00000000000000000000000200000001"],
    ["int4range", "[1,)", "120000000400000001"],
    ["inet", "10.0.0.1/8", "020800040a000001"],
    ["jsonb", "[1]", "015b315d"],
    [
      "int4[]",
      "{7,NULL}",
      "00000001000000010000001700000002000000010000000400000007ffffffff",
    ],
  ])("%s %s travels in binary", async ([type, shown, hex], { sandbox }) => {
    const client = await connect(sandbox.dbUrl);
    const bytes = Buffer.from(hex, "hex");
    expect(await value(client, `select $1::${type}::text`, [bytes])).toBe(
      shown,
    );

    const received: Buffer[] = [];
    client.connection.stream.on("data", (chunk) => received.push(chunk));
    const query = {
      text: `select $1::${type}`,
      values: [shown],
      binary: true,
      types: { getTypeParser: () => String },
    };
    await client.query(query as pg.QueryConfig);
    const length = bytes.length.toString(16).padStart(8, "0");
    expect(Buffer.concat(received).toString("hex")).toContain(length + hex);
  });
});

describe("postgres.js", () => {
  test("inserts, savepoints and arrays", async ({ sandbox }) => {
    const sql = postgresJs(sandbox.dbUrl);
    await sql.begin(async (sql) => {
      await sql`insert into items ${sql([
        { name: "a", tags: ["x"] },
        { name: "b", tags: [] },
      ])}`;
      await sql
        .savepoint((sql) => sql`insert into items (name) values ('a')`)
        .catch(() => {});
    });
    expect([
      ...(await sql`select name, tags from items where id = any(${[1, 3]})`),
    ]).toEqual([{ name: "a", tags: ["x"] }]);
  });

  test("a cursor takes rows in batches", async ({ sandbox }) => {
    const sizes = [];
    for await (const rows of postgresJs(
      sandbox.dbUrl,
    )`select generate_series(1, 5)`.cursor(2))
      sizes.push(rows.length);
    expect(sizes).toEqual([2, 2, 1]);
  });

  test("COPY goes both ways", async ({ sandbox }) => {
    const sql = postgresJs(sandbox.dbUrl);
    const csv = 'name,tags\n"a ""b"", c",{x}\n"two\nlines",\n"",\n';
    await pipeline(
      Readable.from([csv]),
      await sql`copy items (name, tags) from stdin csv header`.writable(),
    );
    expect(
      await text(
        await sql`copy items (name, tags) to stdout csv header`.readable(),
      ),
    ).toBe(csv);
    expect(
      await text(
        await sql`copy (select id, name, tags from items where id = 2) to stdout`.readable(),
      ),
    ).toBe("2\ttwo\\nlines\t\\N\n");
  });

  test("a query can be cancelled", async ({ sandbox }) => {
    const sql = postgresJs(sandbox.dbUrl);
    const query = sql`select pg_advisory_lock(1), pg_sleep(60)`;
    const outcome = query.catch((error) => error);
    const isFree = "select pg_try_advisory_xact_lock(1) as free";
    await expect.poll(() => sandbox.sql(isFree)).toEqual([{ free: false }]);
    query.cancel();
    expect(await outcome).toMatchObject({ code: "57014" });
  });
});
