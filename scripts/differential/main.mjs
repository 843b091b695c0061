// `npm run differential`: sends generated statements to PostgreSQL 17 and to a
// running emulator, and prints those whose values, column names, column types or
// SQLSTATEs differ. It exits with 1 if a difference is silent, which is when the
// emulator gives rows and Postgres gives others or an error.
import { parseArgs } from "node:util";
import pg from "pg";
import { Expressions } from "./expressions.mjs";
import { Queries } from "./queries.mjs";
import { Random } from "./random.mjs";
import { setUp } from "./samples.mjs";
import { readSignatures } from "./signatures.mjs";

/** @typedef {{ failed: boolean, compared: string, shown: string }} Answer */

const { values: options } = parseArgs({
  options: {
    // A superuser of a cluster with ICU locale en-US, in a database that may be written to.
    postgres: { type: "string" },
    // A running emulator, whose data may be written to: `emulator serve --memory`.
    emulator: { type: "string" },
    seed: { type: "string", default: "1" },
    expressions: { type: "string", default: "20000" },
    queries: { type: "string", default: "2000" },
    // How many statements to print for each function or form.
    examples: { type: "string", default: "2" },
    // Sends only the statements whose function or form matches this regular expression.
    only: { type: "string", default: "" },
    // Plans the emulator's queries as those on large tables, with a changing choice of ways turned off.
    plans: { type: "boolean", default: false },
    // Compares the messages of errors too.
    messages: { type: "boolean", default: false },
  },
});
if (!options.postgres || !options.emulator) {
  console.error(
    "Give the URLs of two scratch databases, with --postgres and --emulator. Both are written to.",
  );
  process.exit(2);
}

/** A connection that gives every value as text, and types by name. */
class Database {
  /** @param {string} connectionString */
  constructor(connectionString) {
    this.client = new pg.Client({ connectionString });
    /** @type {Map<number, string>} */
    this.typeNames = new Map();
  }

  /**
   * @param {string} script
   * @returns {Promise<void>}
   */
  async open(script) {
    await this.client.connect();
    await this.client.query(
      `${script}; set lc_monetary = 'C'; set statement_timeout = '10s'`,
    );
    const { rows } = await this.client.query(
      "select oid, typname from pg_type",
    );
    for (const { oid, typname } of rows)
      this.typeNames.set(Number(oid), typname);
  }

  /**
   * @param {string} text
   * @returns {Promise<Answer>}
   */
  async answer(text) {
    try {
      const types = { getTypeParser: () => String };
      const { fields, rows } = await this.client.query({
        text,
        types,
        rowMode: "array",
      });
      const columns = fields.map(
        ({ name, dataTypeID }) => `${name}:${this.typeNames.get(dataTypeID)}`,
      );
      const shown = `${columns.join(" ")} ${JSON.stringify(rows)}`;
      return { failed: false, compared: shown, shown };
    } catch (error) {
      if (!(error instanceof pg.DatabaseError))
        throw new Error(text, { cause: error });
      const shown = `${error.code} ${error.message}`;
      return {
        failed: true,
        compared: options.messages ? shown : `${error.code}`,
        shown,
      };
    }
  }
}

const random = new Random(Number(options.seed));
const queries = new Queries(random);
const [postgres, emulator] = [
  new Database(options.postgres),
  new Database(options.emulator),
];
const script = setUp + queries.setUp();
await Promise.all([postgres.open(script), emulator.open(script)]);
const expressions = new Expressions(
  random,
  await readSignatures(postgres.client),
);

/** Settings that change answers. The first value of each is the usual one. */
const settings = Object.entries({
  timezone: ["UTC", "Asia/Kolkata", "America/New_York"],
  datestyle: [
    "ISO, MDY",
    "ISO, DMY",
    "SQL, DMY",
    "Postgres, MDY",
    "German, YMD",
  ],
  intervalstyle: ["postgres", "iso_8601", "sql_standard", "postgres_verbose"],
  extra_float_digits: ["1", "0", "-3"],
  bytea_output: ["hex", "escape"],
});

/** The planner's `enable_` settings. None may change an answer. */
const ways = [
  "seqscan",
  "indexscan",
  "indexonlyscan",
  "bitmapscan",
  "hashjoin",
  "nestloop",
  "sort",
  "incremental_sort",
];

/** @returns {Promise<string>} The statements that gave both sessions an unusual value. */
async function changeSettings() {
  let unusual = "";
  for (const [name, values] of settings) {
    const value = random.chance(0.7) ? values[0] : random.pick(values);
    const sql = `set ${name} = '${value}'; `;
    await Promise.all([postgres.client.query(sql), emulator.client.query(sql)]);
    if (value !== values[0]) unusual += sql;
  }
  for (const way of options.plans ? ways : []) {
    const isOn = random.chance(0.6);
    const sql = `set enable_${way} = ${isOn}; `;
    await emulator.client.query(sql);
    if (!isOn) unusual += sql;
  }
  return unusual;
}

const totals = {
  "same rows": 0,
  "same error": 0,
  // The emulator gives rows, and Postgres other rows or an error.
  silent: 0,
  // The emulator says that it lacks something.
  unsupported: 0,
  // Postgres gives rows, and the emulator some other error.
  refused: 0,
  "other error": 0,
};

/**
 * @param {Answer} expected
 * @param {Answer} actual
 * @returns {keyof totals}
 */
function judge(expected, actual) {
  if (expected.compared === actual.compared)
    return expected.failed ? "same error" : "same rows";
  if (!actual.failed) return "silent";
  if (/^0A000 .* is not supported by the emulator/s.test(actual.shown))
    return "unsupported";
  return expected.failed ? "other error" : "refused";
}

/** @type {Map<string, string[]>} */
const differences = new Map();
const counts = [Number(options.expressions), Number(options.queries)];
const only = new RegExp(options.only);
let [sent, unusual] = [0, ""];
for (const [index, generator] of [expressions, queries].entries()) {
  for (let left = counts[index] ?? 0; left > 0; left--) {
    const { topic, sql } = generator.next();
    if (!only.test(topic)) continue;
    if (sent++ % (options.plans ? 10 : 100) === 0)
      unusual = await changeSettings();
    const [expected, actual] = await Promise.all([
      postgres.answer(sql),
      emulator.answer(sql),
    ]);
    const verdict = judge(expected, actual);
    totals[verdict]++;
    if (verdict.startsWith("same")) continue;
    const key = `${verdict}: ${topic}`;
    const report = `  ${unusual}${sql}\n    postgres ${expected.shown.slice(0, 300)}\n    emulator ${actual.shown.slice(0, 300)}`;
    differences.set(key, [...(differences.get(key) ?? []), report]);
  }
}
await Promise.all([postgres.client.end(), emulator.client.end()]);

for (const key of [...differences.keys()].sort()) {
  const reports = (differences.get(key) ?? []).sort(
    (a, b) => a.length - b.length,
  );
  console.log(
    [
      `${key} (${reports.length})`,
      ...reports.slice(0, Number(options.examples)),
    ].join("\n"),
  );
}
console.log(
  Object.entries(totals)
    .map(([verdict, count]) => `${count} ${verdict}`)
    .join(", "),
);
process.exitCode = totals.silent > 0 ? 1 : 0;
