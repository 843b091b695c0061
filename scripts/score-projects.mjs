// Scores `emulator check` on a folder of real projects:
//
//     node scripts/score-projects.mjs FOLDER [COUNTS.tsv]
//
// FOLDER holds one checkout for each project. COUNTS.tsv has the columns `repo`
// and `folder`, and any of check's counts as real Postgres gave them; the
// checkout of `owner/name` is `owner+name`, `owner__name`, `owner/name` or
// `name`. Without it, each folder in FOLDER is a project and counts are not
// compared. EMULATOR_BIN names the binary, by default the release build.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { releaseBinary } from "./workspace.mjs";

/**
 * @typedef {{name: string, path: string, expected: Record<string, string>}} Project
 * @typedef {{severity: string, file: string | null, line: number | null, message: string}} Problem
 * @typedef {{counts: Record<string, number>, problems: Problem[]}} Report
 */

/**
 * @param {string} folder
 * @param {string} table
 * @returns {Project[]}
 */
function listedProjects(folder, table) {
  const [header = [], ...rows] = readFileSync(table, "utf8")
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split("\t"));
  return rows.map((row) => {
    const expected = Object.fromEntries(
      header.map((column, at) => [column, row[at] ?? ""]),
    );
    const name = expected.repo ?? "";
    const checkout = ["+", "__", "/"]
      .map((separator) => join(folder, name.replace("/", separator)))
      .find(existsSync);
    const path = checkout ?? join(folder, name.replace(/.*\//, ""));
    return { name, path: join(path, expected.folder ?? ""), expected };
  });
}

/**
 * @param {string} folder
 * @returns {Project[]}
 */
function allProjects(folder) {
  return readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => ({ name, path: join(folder, name), expected: {} }));
}

/**
 * What keeps a project from counting: errors, unsupported features, wrong counts.
 * @param {Project} project
 * @returns {string[]}
 */
function faults({ path, expected }) {
  const { stdout, stderr, error } = spawnSync(
    process.env.EMULATOR_BIN ?? releaseBinary,
    ["check", "--json", "--project", path],
    { encoding: "utf8", maxBuffer: 2 ** 28 },
  );
  if (!stdout) return [error?.message ?? stderr.trim()];
  const { counts, problems } = /** @type {Report} */ (JSON.parse(stdout));
  const failures = problems
    .filter(({ severity }) => severity !== "warning")
    .map((it) => `${it.severity}: ${it.file}:${it.line}: ${it.message}`);
  const differences = Object.entries(counts)
    .filter(([name, n]) => expected[name] && Number(expected[name]) !== n)
    .map(([name, n]) => `${name}: ${n}, and Postgres has ${expected[name]}`);
  return [...failures, ...differences];
}

const [folder, table] = process.argv.slice(2);
if (!folder) {
  console.error("Usage: node scripts/score-projects.mjs FOLDER [COUNTS.tsv]");
  process.exit(2);
}
const projects = table ? listedProjects(folder, table) : allProjects(folder);
let passed = 0;
for (const project of projects) {
  const found = faults(project);
  if (found.length === 0) passed += 1;
  console.log(`${found.length === 0 ? "ok  " : "FAIL"} ${project.name}`);
  for (const fault of found.slice(0, 5)) console.log(`       ${fault}`);
  if (found.length > 5) console.log(`       and ${found.length - 5} more`);
}
const measure = table ? "load with matching counts" : "load";
console.log(`${passed} of ${projects.length} projects ${measure}`);
process.exitCode = passed === projects.length ? 0 : 1;
