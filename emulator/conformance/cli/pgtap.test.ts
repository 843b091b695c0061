import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Workspace } from "../harness/index.js";

const read = (name: string) =>
  readFileSync(new URL(name, import.meta.url), "utf8");
const planned = (count: number, body: string) =>
  `begin;\nselect plan(${count});\n${body}\nselect * from finish();\nrollback;\n`;

test("assertions print what pgTAP prints", async () => {
  const workspace = new Workspace({ "tests/all.sql": read("assertions.sql") });
  const { stdout } = await workspace.run(["test", "db", "--tap"]);
  const printed = stdout.slice(
    stdout.indexOf("\n") + 1,
    stdout.search(/^Failed \d+\//m),
  );
  expect(printed).toBe(read("assertions.tap"));
});

test("files see what earlier files commit and nothing else of them, with psql's commands", async () => {
  const adds = planned(
    1,
    "insert into notes values (1);\nselect is(helpers.notes(), 1::bigint);",
  );
  const workspace = new Workspace({
    "migrations/1_notes.sql": "create table notes (id integer primary key);",
    "tests/000-setup.sql": `create schema helpers;
      create function helpers.notes() returns bigint return (select count(*) from notes);
      ${planned(1, "select pass();")}`,
    "tests/a.sql": adds,
    "tests/a2.sql": adds,
    "tests/b.pg": adds.replace("rollback", "commit"),
    "tests/c/included.psql": "\\set word 'it''s'\nselect 2 as two \\gset n_\n",
    "tests/c/variables.sql": planned(
      3,
      `\\ir included.psql
      \\i c/included.psql
      \\if :{?missing}
      select fail();
      \\else
      select is(:'word'::text, 'it''s'), 1;
      \\endif
      select is(:n_two, 2);
      select results_eq('table notes', array[1]);`,
    ),
  });
  const { code, stdout, stderr } = await workspace.run(["test", "db"]);
  expect(stdout).toMatch(
    /variables.sql \.\. ok\nAll tests successful.\nFiles=5, Tests=7, .*\nResult: PASS\n$/,
  );
  expect([code, stderr]).toEqual([0, ""]);
});

test("a failure, an error and a broken plan each fail, also in the JUnit report", async () => {
  const workspace = new Workspace({
    "tests/error.sql": planned(2, "select pass();\nselect 1/0;"),
    "tests/fails.sql": planned(
      2,
      "select pass();\nselect is(1, 2, '<a> & b');",
    ),
    "tests/plan.sql": planned(2, "select pass();"),
    "tests/shell.sql": planned(1, "\\! true\nselect pass();"),
  });
  const { code, stdout, stderr } = await workspace.run([
    "test",
    "db",
    "--junit",
    "out/junit.xml",
  ]);
  expect(code).toBe(1);
  expect(
    stdout
      .replaceAll(/^.*[/\\]tests[/\\]/gm, "")
      .replace(/, +\d+ wallclock.*/, ""),
  ).toBe(read("failures.txt"));
  expect(stderr).toContain("error.sql:4: ERROR:  division by zero");
  expect(stderr).toContain(
    "shell.sql:3: error: the emulator cannot run \\! true",
  );
  const report = readFileSync(join(workspace.path, "out/junit.xml"), "utf8");
  expect(report).toContain('name="2 &lt;a&gt; &amp; b"><failure>');
  expect(report.match(/<error>/g)).toHaveLength(3);
});

test("no tests is a failure, and check names what comes from database.dev", async () => {
  const workspace = new Workspace({ "tests/README.md": "" });
  expect(await workspace.run(["test", "db"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no pgTAP tests"),
  });
  workspace.writeProject({
    "tests/a.sql": `begin;\ncreate extension "acme-helpers" version '1';`,
  });
  expect((await workspace.run(["check"])).stdout).toContain(
    "tests/a.sql:2: the tests need acme-helpers from database.dev",
  );
});
