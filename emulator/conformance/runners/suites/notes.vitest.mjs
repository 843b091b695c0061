import { execFileSync } from "node:child_process";
import pg from "pg";
import * as vitest from "vitest";
import suite from "./notes.cjs";

const { afterAll, beforeAll, beforeEach, describe, expect, test } = vitest;
suite(vitest);

describe.concurrent("one client for all tests", () => {
  const client = new pg.Client(process.env.DB);
  beforeAll(() => client.connect());
  afterAll(() => client.end());
  beforeEach(({ task }) =>
    client.query("update notes set body = $1", [task.name]),
  );

  test.for(["f", "g"])("%s", async (name, { sandbox }) => {
    await client.query("set search_path = public");
    expect((await client.query("table notes")).rows).toEqual([{ body: name }]);
    expect(await sandbox.sql("table notes")).toEqual([{ body: name }]);
  });
});

test("another program's driver reaches the main database", () => {
  const script = `const pool = new (require("pg").Pool)({ connectionString: process.env.DB });
    (async () => {
      for (const sql of ["begin", "select 1", " ".repeat(90) + "table  notes", "COMMIT;"]) await pool.query(sql);
      await pool.end();
    })()`;
  execFileSync(process.execPath, ["-e", script]);
});

test("another program reaches the main database", () => {
  const script = `fetch("${process.env.EMULATOR_URL}/rest/v1/notes").then((it) => console.log(it.status))`;
  expect(String(execFileSync(process.execPath, ["-e", script]))).toMatch("200");
});
