import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Workspace } from "../harness/index.js";
import { project } from "./project.js";

// The suite is a script, as pgTAP takes long to install in a debug build. It logs each run.
const suite = `
  import { appendFileSync } from "node:fs";
  const { EMULATOR_URL, SUPABASE_SERVICE_ROLE_KEY: apikey, EMULATOR_MUTATE } = process.env;
  const post = async (url, body) =>
    (await fetch(url, { method: "POST", headers: { apikey }, body: JSON.stringify(body) })).json();
  appendFileSync("runs", EMULATOR_MUTATE + "\\n");
  for (const [file, id, count] of [["mine", 1, 1], ["theirs", 2, 0]]) {
    const { api_url } = await post(EMULATOR_URL + "/_emulator/v1/sandboxes", { file });
    const query = "select from notes where id = " + id;
    const answer = await post(api_url + "/_emulator/v1/sql", { query, as: "0@example.com" });
    if (answer.count !== count) process.exit(1);
  }`;

const mutate = (workspace: Workspace, ...args: string[]) =>
  workspace.run(["mutate", "--port", "0", ...args]);

test("mutate lists what no test notices, and runs only what could", async () => {
  const workspace = new Workspace({
    ...project,
    "emulator.toml": `mutate.equivalent = [" public.tags /  row security off", "gone"]`,
  });
  workspace.write({ "suite.mjs": suite });
  const { code, stdout, stderr } = await mutate(
    workspace,
    "--json",
    "--",
    process.execPath,
    "suite.mjs",
  );
  const { mutants } = JSON.parse(stdout);
  expect(
    mutants.map((it: Record<string, unknown>) => [
      it.table,
      it.policy,
      it.change,
      it.killed,
      it.ran,
      it.equivalent,
    ]),
  ).toEqual([
    ["public.notes", null, "row security off", true, true, false],
    ["public.notes", "own", "using: always true", true, true, false],
    [
      "public.notes",
      "own",
      "using: dropped owner = auth.uid()",
      true,
      true,
      false,
    ],
    [
      "public.notes",
      "own",
      "using: dropped size is not null",
      false,
      true,
      false,
    ],
    ["public.notes", "shared", "using: always true", true, true, false],
    ["public.tags", null, "row security off", false, false, true],
    ["public.tags", "shown", "using: always true", false, false, false],
  ]);
  expect(code).toBe(1);
  expect(stderr).toContain('there is no mutant "gone"');
  expect(readFileSync(join(workspace.path, "runs"), "utf8")).toBe(
    `[]\n${'["mine"]\n'.repeat(5)}[]\n`,
  );
});

test("a command that passes only once kills nothing", async () => {
  const once = [process.execPath, "-e", "fs.mkdirSync('left-behind')"];
  const flags = ["--all", "--table", "tags", "--"];
  expect(await mutate(new Workspace(project), ...flags, ...once)).toMatchObject(
    {
      code: 1,
      stdout: "",
      stderr: expect.stringMatching(/EEXIST[^]*now fails with no mutant too/),
    },
  );
});

test("mutate refuses a suite that fails as it is", async () => {
  const failing = [
    process.execPath,
    "-e",
    "console.log('broken'); process.exit(3)",
  ];
  expect(await mutate(new Workspace(project), "--", ...failing)).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringMatching(/broken\n[^]*fails with no mutant/),
  });
});
