import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { findBinary, type Emulator } from "supabase-emulator";
import { expect, test as plain } from "vitest";
import { testOn, Workspace } from "../harness/index.js";
import { ASHA, BILAL, project } from "./project.js";

const test = testOn(project);

/** Each policy and command that met a row, as `name COMMAND allowed/refused`. */
async function counts(emulator: Emulator) {
  const { policies } = await emulator.coverage();
  return policies
    .filter((it) => it.allowed + it.refused > 0)
    .map((it) => `${it.name} ${it.command} ${it.allowed}/${it.refused}`)
    .join(", ");
}

test("coverage is off until it is asked for", async ({ emulator }) => {
  await expect(emulator.coverage()).rejects.toMatchObject({ status: 409 });
});

test("a policy counts the rows that a statement asks for, whatever its plan", async ({
  emulator,
  sandbox,
}) => {
  const cases = {
    "table notes": "own SELECT 1/1, shared SELECT 1/1",
    "select from notes where id = 1": "own SELECT 1/0",
    "select from notes where id = 2": "own SELECT 0/1, shared SELECT 0/1",
    "select from notes where id = 9": "",
    "select from notes join tags on note = id where id = 1":
      "own SELECT 1/0, shown SELECT 1/1",
    "select from notes left join tags on note = id where id = 3 and name is null":
      "shared SELECT 1/0, shown SELECT 0/2",
    // Both tables hide these rows.
    "select from tags join notes on note = id where name = 'e'":
      "shown SELECT 0/1",
    "select from notes where exists (select from tags where note = id and name = 'e')":
      "own SELECT 0/1, shared SELECT 0/1",
    "select from notes where id = 3 and not exists (select from tags where note = id)":
      "shared SELECT 1/0, shown SELECT 0/2",
    "select (select count(*) from tags where note = id) from notes where id = 1":
      "own SELECT 1/0, shown SELECT 1/1",
    "with mine as (select from notes where id = 1) table mine":
      "own SELECT 1/0",
    // The condition would fail on the hidden row.
    "select from notes where 1 / size = 1": "own SELECT 1/0, shared SELECT 1/0",
    "insert into notes (id) values (4)": "own INSERT 1/0",
    [`insert into notes values (5, '${BILAL}')`]: "own INSERT 0/1",
    "delete from notes where id = 3": "own DELETE 0/1, shared SELECT 1/0",
    "update notes set size = null where id = 1":
      "own SELECT 1/0, own UPDATE 1/1",
    "insert into notes values (2) on conflict (id) do update set size = 2":
      "own SELECT 1/0, own INSERT 1/0, own UPDATE 0/1",
    "do $$ begin if exists (select from tags where note = 3) then end if; end $$":
      "shown SELECT 0/2",
  };
  const found: Record<string, string> = {};
  for (const sql of Object.keys(cases)) {
    await emulator.startCoverage();
    await sandbox.sql(sql, [], { as: "0@example.com" }).catch((error) => {
      expect(error.message).toMatch(/row-level security/);
    });
    found[sql] = await counts(emulator);
  }
  expect(found).toEqual(cases);
});

test("counts of REST calls are summed across sandboxes", async ({
  emulator,
  sandbox,
}) => {
  const other = await emulator.createSandbox();
  await emulator.startCoverage();
  for (const backend of [sandbox, other]) {
    const client = await backend.as("0@example.com");
    await client.from("notes").select("*, tags(*)").eq("id", 1);
    await client.rpc("grade", { size: 1 });
  }
  await other.sql("update notes set size = 2");
  expect(await counts(emulator)).toBe("own SELECT 2/0, shown SELECT 2/2");
  expect(await emulator.coverage()).toMatchObject({
    functions: [
      { name: "public.grade", calls: 2, line: 9 },
      { name: "public.touch", calls: 3 },
    ],
    triggers: [{ table: "public.notes", name: "touch", calls: 3 }],
  });
});

test("counting has no effect, even where a policy has one", async ({
  emulator,
  sandbox,
}) => {
  await sandbox.sql(`
    create sequence visits;
    create function visit() returns boolean language plpgsql security definer as $$
    begin
      raise notice 'visit';
      perform random(), pg_advisory_lock(nextval('visits'));
      return true;
    end $$;
    create policy visiting on tags as restrictive using (visit());
    create policy failing on notes for select using (1 / size = 1);`);
  await emulator.startCoverage();
  const answer = await sandbox.control("POST", "/sql", {
    query:
      "select (select name from tags), (select id from notes where id = 1)",
    as: ASHA,
  });
  const { notices, rows } = answer as unknown as Record<string, unknown[]>;
  expect(rows).toEqual([["a", 1]]);
  expect(await sandbox.sql("select last_value from visits")).toEqual([
    { last_value: notices.length },
  ]);
  expect(notices).toEqual(Array(5).fill("NOTICE: visit"));
});

plain("exec writes LCOV against the migrations", async () => {
  const workspace = new Workspace(project);
  const sql = "select grade(size) from notes where id = 1";
  const { code, stderr } = await workspace.run([
    ..."exec --port 0 --coverage out/lcov.info --".split(" "),
    ...[findBinary(), "sql", "--as", ASHA, "-c", sql],
  ]);
  expect(code).toBe(0);
  expect(stderr).toContain(
    'supabase/migrations/1_notes.sql:6  SELECT on public.notes: "own" never refused a row',
  );
  expect(stderr).toMatch(/PL\/pgSQL lines +2 of 4 \(50%\)/);
  const lcov = readFileSync(join(workspace.path, "out/lcov.info"), "utf8");
  expect(lcov.split("\n")).toEqual(
    expect.arrayContaining([
      "SF:supabase/migrations/1_notes.sql",
      ...["FN:9,public.grade", "FNDA:1,public.grade", "FNF:3", "FNH:1"],
      ...["BRDA:6,0,0,1", "BRDA:6,0,1,0", "BRF:12", "BRH:1"],
      ...["DA:6,1", "DA:11,1", "DA:12,0", "DA:14,1", "end_of_record"],
    ]),
  );
});

plain(
  "the demo's pgTAP suite covers every policy both ways",
  async () => {
    const demo = fileURLToPath(
      new URL("../../../fixtures/portfolio", import.meta.url),
    );
    const { stdout, stderr } = await new Workspace().run([
      ..."test db --coverage lcov.info --project".split(" "),
      demo,
    ]);
    expect(stdout).toContain("Result: PASS");
    expect(stderr).toMatch(/Policies, both ways +(\d+) of \1 /);
  },
  90_000,
);
