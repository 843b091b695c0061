// The codes are PostgreSQL 17's.
import pg from "pg";
import { expect, onTestFinished } from "vitest";
import { testOn } from "../harness/index.js";

const test = testOn({
  "config.toml": "",
  "migrations/1_flats.sql": "create table flats (id int, wing text)",
});

/** Gives a function that runs SQL, sends any COPY its data, and gives the SQLSTATE or "ok". */
async function connect(connectionString: string) {
  const client = new pg.Client({ connectionString });
  // The sandbox goes first, and ends the connection.
  await client.on("error", () => {}).connect();
  onTestFinished(() => client.end());
  return (sql: string, data = "") =>
    new Promise((done) => {
      const query = Object.assign(new pg.Query(sql), {
        handleCopyInResponse(copy: {
          sendCopyFromChunk(chunk: Buffer): void;
          endCopyFrom(): void;
        }) {
          copy.sendCopyFromChunk(Buffer.from(data));
          copy.endCopyFrom();
        },
      });
      query.on("end", () => done("ok"));
      query.on("error", (error) => done((error as pg.DatabaseError).code));
      client.query(query);
    });
}

test("COPY refuses options that do not go together", async ({ sandbox }) => {
  const run = await connect(sandbox.dbUrl);
  for (const [copy, code] of Object.entries({
    "flats to stdout (format csv, format csv)": "42601",
    "flats to stdout (header match)": "0A000",
    "flats to stdout (force_quote *)": "0A000",
    "flats (id) to stdout (format csv, force_quote (wing))": "42P10",
    "flats to stdout (format csv, force_null (id))": "22023",
    "flats to stdout where id = 1": "42601",
    "(insert into flats default values) to stdout": "0A000",
    "flats from stdin (format csv, force_quote *)": "0A000",
  }))
    expect(await run(`copy ${copy}`), copy).toBe(code);
});

test("HEADER MATCH checks the columns' names", async ({ sandbox }) => {
  const run = await connect(sandbox.dbUrl);
  const copy = "copy flats from stdin (format csv, header match)";
  expect(await run(copy, "wing,id\n1,2\n")).toBe("22P04");
  expect(await run(copy, "id,wing\n1,A\n")).toBe("ok");
  expect(await sandbox.sql("table flats")).toEqual([{ id: 1, wing: "A" }]);
});

test("FREEZE needs a table that was just emptied", async ({ sandbox }) => {
  const run = await connect(sandbox.dbUrl);
  const copy = "copy flats from stdin (freeze)";
  expect(await run(copy)).toBe("55000");
  await run("begin; truncate flats");
  expect(await run(copy, "1\tA\n")).toBe("ok");
  await run("savepoint later");
  expect(await run(copy)).toBe("55000");
});
