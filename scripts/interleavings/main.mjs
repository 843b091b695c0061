// `npm run interleavings`: records random interleavings of transactions on PostgreSQL 17, plays
// each on a running emulator, and prints those that differ. It exits with 1 if any does.
import { parseArgs } from "node:util";
import {
  sandboxes,
  scratchDatabases,
} from "../../emulator/conformance/concurrency/databases.mjs";
import { Random } from "../differential/random.mjs";
import { asScenario, interleave, replay } from "./drive.mjs";
import { LEVELS, Workload } from "./workload.mjs";

const { values: options } = parseArgs({
  options: {
    // A superuser of a cluster in which scratch databases may be made.
    postgres: { type: "string" },
    // A running emulator and its service role key. Each interleaving gets a sandbox.
    api: { type: "string" },
    key: { type: "string" },
    seed: { type: "string", default: "1" },
    // How many seeds to try at each level.
    rounds: { type: "string", default: "100" },
    transactions: { type: "string", default: "25" },
    // Tries only the isolation levels whose names contain this.
    only: { type: "string", default: "" },
  },
});
if (!options.postgres || !options.api || !options.key) {
  console.error(
    "Give real Postgres with --postgres URL, and the emulator with --api URL --key KEY.",
  );
  process.exit(2);
}
const postgres = scratchDatabases(options.postgres);
const emulator = sandboxes(options.api, options.key);

/**
 * @template T
 * @param {typeof postgres} freshDatabase
 * @param {(url: string) => Promise<T>} work
 * @returns {Promise<T>}
 */
async function on(freshDatabase, work) {
  const { url, drop } = await freshDatabase();
  return work(url).finally(drop);
}

/**
 * @param {import("./workload.mjs").Level} level
 * @param {number} seed
 * @returns {Promise<"same" | "different" | "unsteady">}
 */
async function compare(level, seed) {
  const workload = new Workload(new Random(seed), level);
  const trace = await on(postgres, (url) =>
    interleave(url, workload, Number(options.transactions)),
  );
  const difference = await on(emulator, (url) => replay(url, trace));
  if (!difference) return "same";
  const steps = trace.slice(0, difference.at + 1);
  for (let again = 0; again < 3; again++)
    if (await on(postgres, (url) => replay(url, steps))) return "unsteady";
  console.log(asScenario(`seed ${seed} at ${level}`, steps));
  console.log(`# The emulator gave: ${difference.results.join("; ")}\n`);
  return "different";
}

for (const level of LEVELS.filter((level) => level.includes(options.only))) {
  const totals = { same: 0, different: 0, unsteady: 0 };
  for (let round = 0; round < Number(options.rounds); round++)
    totals[await compare(level, Number(options.seed) + round)]++;
  const counts = Object.entries(totals).map(
    ([verdict, count]) => `${count} ${verdict}`,
  );
  console.log(`# ${level}: ${counts.join(", ")}`);
  if (totals.different > 0) process.exitCode = 1;
}
