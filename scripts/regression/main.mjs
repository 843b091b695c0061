// `npm run regression -- --checkout DIR --postgres URL [FILE...]` replays the SQL of
// PostgreSQL 17's regression suite on Postgres and on the emulator, and counts the
// verdicts of `judge.mjs`. A statement that the emulator refuses is left without effect
// on Postgres too, so that the two go on from one state.
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { debugBinary } from "../workspace.mjs";
import { Emulator } from "./emulator.mjs";
import { leftOut, needsOf, scheduled } from "./files.mjs";
import { isUnsupported, judge, queryOf, show, verdicts } from "./judge.mjs";
import { Postgres } from "./postgres.mjs";
import { readScript } from "./script.mjs";

/**
 * @typedef {import("./postgres.mjs").Script} Script
 * @typedef {import("./session.mjs").Outcome} Outcome
 */

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    // PostgreSQL 17's source.
    checkout: { type: "string" },
    // The superuser `supabase_admin` of a scratch cluster with ICU locale en-US, which nothing else uses.
    postgres: { type: "string" },
    emulator: {
      type: "string",
      default: process.env.EMULATOR_BIN ?? debugBinary,
    },
    // Where Postgres's outcomes are kept between runs.
    cache: { type: "string", default: join(tmpdir(), "emulator-regression") },
    // The verdicts whose statements are printed.
    show: { type: "string", default: "silent,accepted" },
    // How many characters of each statement and answer are printed.
    width: { type: "string", default: "400" },
  },
});
if (!options.checkout || !options.postgres) {
  console.error(
    "Give PostgreSQL 17's source with --checkout, and the URL of a scratch cluster with --postgres.",
  );
  process.exit(2);
}

const suite = join(options.checkout, "src/test/regress");
const postgres = new Postgres(options.postgres, options.cache);
const emulator = new Emulator(resolve(options.emulator));

/**
 * Replays on Postgres until nothing takes effect there that the emulator refused.
 * @param {Script} setUp
 * @param {import("./script.mjs").Step[]} steps
 * @param {Outcome[]} original
 * @param {import("./emulator.mjs").Answer[]} answers
 * @returns {Promise<{ script: Script, expected: Outcome[] }>}
 */
async function follow(setUp, steps, original, answers) {
  /** @type {Script} */
  const script = { steps, refusals: {} };
  for (let expected = original; ;) {
    const more = [...answers.entries()].filter(
      ([index, { code }]) =>
        code && !expected[index]?.code && !script.refusals[index],
    );
    if (more.length === 0 && expected !== original) return { script, expected };
    for (const [index, answer] of more)
      script.refusals[index] = {
        tried: !isUnsupported(answer),
        aborts: answer.aborts,
      };
    expected = await postgres.outcomes(setUp, script);
  }
}

/** @type {Script} */
const nothing = { steps: [], refusals: {} };
const wholeSetUp = { ...nothing, steps: readScript(suite, "test_setup").steps };
const setUpOutcomes = await postgres.outcomes(nothing, wholeSetUp);
const start = () => emulator.start(wholeSetUp.steps, setUpOutcomes);
const { script: setUp } = await follow(
  nothing,
  wholeSetUp.steps,
  setUpOutcomes,
  await start(),
);

const files = positionals.length > 0 ? positionals : scheduled(suite);
const scripts = [];
for (const file of files) {
  const { steps: own, skipped } = readScript(suite, file);
  const before = needsOf(file).flatMap((name) => [
    ...readScript(suite, name).steps,
    { file: name, line: 0, sql: "", input: [] },
  ]);
  const steps = [...before, ...own];
  const original = await postgres.outcomes(wholeSetUp, { ...nothing, steps });
  scripts.push({ file, steps, skipped, original });
}

/** @type {Map<string, number>} */
const totals = new Map(
  [...verdicts, "skipped", "lost"].map((name) => [name, 0]),
);
const cut = (/** @type {string} */ text) =>
  text.replace(/\s+/g, " ").slice(0, Number(options.width));
const summary = (/** @type {Map<string, number>} */ counts) =>
  [...counts].map(([name, count]) => `${count} ${name}`).join(", ");

for (const { file, steps, skipped, original } of scripts) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  const count = (/** @type {string} */ name, by = 1) => {
    for (const map of by > 0 ? [counts, totals] : [])
      map.set(name, (map.get(name) ?? 0) + by);
  };
  count("skipped", skipped);
  const answers = await emulator
    .answers(steps, original)
    .catch(async (error) => {
      console.log(`lost ${file}: ${error.message}`);
      count("lost", steps.length);
      await start();
      return [];
    });
  const { script, expected } = await follow(setUp, steps, original, answers);
  /** @type {Promise<Outcome[]> | undefined} */
  let second;
  for (const [index, actual] of answers.entries()) {
    const [step, first, wanted] = [
      steps[index],
      original[index],
      expected[index],
    ];
    if (step?.file !== file || !step.sql || !first || !wanted) continue;
    const again = async () =>
      (await (second ??= postgres.outcomes(setUp, script, true)))[index];
    const verdict = await judge(
      queryOf(steps, index),
      first,
      wanted,
      actual,
      again,
    );
    count(verdict);
    if (options.show.split(",").includes(verdict))
      console.log(
        `${verdict} ${file}:${step.line} ${cut(step.sql)}\n  postgres ${cut(show(wanted, actual))}\n  emulator ${cut(show(actual, wanted))}`,
      );
  }
  console.log(`== ${file}: ${summary(counts)}`);
}
emulator.stop();
await postgres.admin.close();

if (positionals.length === 0)
  for (const [reason, names] of Object.entries(leftOut))
    console.log(`Left out, ${reason}: ${names}`);
console.log(`${files.length} files: ${summary(totals)}`);
process.exit(
  ["silent", "accepted", "lost"].some((name) => totals.get(name)) ? 1 : 0,
);
