// Compares pg_dump on the emulator and on Postgres, for each `supabase/` folder that is named:
//
//     node scripts/tools/projects.mjs FOLDER...
//
// See docs/postgres-tools.md for what it needs.
import { basename, resolve } from "node:path";
import { compareDumps } from "./dumps.mjs";
import { installPostgres } from "./kit.mjs";
import { agree, failed } from "./verdicts.mjs";

installPostgres();
const folders = process.argv.slice(2).map((path) => resolve(path));
let passed = 0;
for (const folder of folders) {
  const name = basename(folder.replace(/\/supabase$/, ""));
  const verdicts = await compareDumps(folder).then(
    (pairs) =>
      Object.entries(pairs).map(([step, texts]) =>
        agree(`${name} ${step}`, texts),
      ),
    (error) => [failed(name, error)],
  );
  if (verdicts.every(Boolean)) passed += 1;
  console.log(`${verdicts.every(Boolean) ? "ok  " : "FAIL"} ${name}`);
}
console.log(
  `${passed} of ${folders.length} projects dump and restore as on Postgres`,
);
process.exitCode = passed === folders.length ? 0 : 1;
