// Runs Postgres's tools and the ORMs on the emulator and on PostgreSQL 17, and prints a table:
//
//     node scripts/tools/main.mjs [TOOL...]
//
// See docs/postgres-tools.md for what it needs.
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { startEmulator, startPostgres } from "./backends.mjs";
import { ORMS, here, prepare } from "./checks.mjs";
import { compareDumps } from "./dumps.mjs";
import { installTools, kit } from "./kit.mjs";
import { POSTGRES_META } from "./postgres-meta.mjs";
import { PSQL } from "./psql.mjs";
import { SUPABASE_CLI } from "./supabase-cli.mjs";
import { agree, failed } from "./verdicts.mjs";

const names = process.argv.slice(2).map((name) => name.toLowerCase());
const isWanted = (/** @type {string} */ tool) =>
  names.length === 0 || names.some((name) => tool.toLowerCase().includes(name));

/** @type {Map<string, [step: string, isSame: boolean][]>} */
const results = new Map();

/** @type {(tool: string, step: string, isSame: boolean) => void} */
const note = (tool, step, isSame) =>
  void results.set(tool, [...(results.get(tool) ?? []), [step, isSame]]);

/**
 * @param {import("./checks.mjs").Check} check
 * @returns {Promise<void>}
 */
async function compare(check) {
  const project = check.isEmpty ? undefined : here("every-object");
  const backends = [await startEmulator(project), await startPostgres(project)];
  // Within the kit, a config file finds the packages.
  const folder = mkdtempSync(join(kit, "run-"));
  const sides = backends.map(({ url }, at) =>
    check.steps(prepare(check, url, join(folder, `${at}`))),
  );
  for (const step of Object.keys(sides[0] ?? {})) {
    const [name, texts] = [
      `${check.tool} ${step}`,
      /** @type {(string | undefined)[]} */ ([]),
    ];
    for (const [at, steps] of sides.entries()) {
      try {
        texts.push(await steps[step]?.());
      } catch (error) {
        failed(at === 0 ? name : `${name}, on Postgres,`, error);
      }
    }
    note(check.tool, step, texts.length === 2 && agree(name, texts));
  }
  backends.forEach((it) => it.stop());
  rmSync(folder, { recursive: true });
}

installTools();
if (isWanted("pg_dump")) {
  await compareDumps(here("every-object")).then(
    (pairs) =>
      Object.entries(pairs).forEach(([step, texts]) =>
        note("pg_dump", step, agree(`pg_dump ${step}`, texts)),
      ),
    (error) => note("pg_dump", "dumps and restores", failed("pg_dump", error)),
  );
}
for (const check of [PSQL, POSTGRES_META, ...SUPABASE_CLI, ...ORMS])
  if (isWanted(check.tool)) await compare(check);

console.log("| Tool | Steps as on Postgres | Others |\n| --- | --- | --- |");
for (const [tool, steps] of results) {
  const others = steps.filter(([, isSame]) => !isSame).map(([step]) => step);
  console.log(
    `| ${tool} | ${steps.length - others.length} of ${steps.length} | ${others.join(", ")} |`,
  );
  if (others.length > 0) process.exitCode = 1;
}
// postgres-meta's pools would keep the process alive.
process.exit();
