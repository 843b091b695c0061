// The rules by which two outcomes of one statement are compared.

/**
 * @typedef {import("./session.mjs").Outcome} Outcome
 * @typedef {import("./session.mjs").Result} Result
 * @typedef {(typeof verdicts)[number]} Verdict
 */

export const verdicts = /** @type {const} */ ([
  "same",
  // Both succeed, and the answers differ.
  "silent",
  // Postgres refuses it, and the emulator does not.
  "accepted",
  // The emulator says that it lacks something.
  "unsupported",
  // Postgres accepts it, and the emulator gives some other error.
  "refused",
  // Both refuse it, with different SQLSTATEs.
  "sqlstate",
  // Postgres too refuses it once an earlier statement, which the emulator refused, is left out.
  "follows",
  // Both succeed, and Postgres's own answer changes from one run to the next.
  "varies",
  // Both succeed, and the answer describes a plan, storage or statistics, or is a sample of pages.
  "internal",
]);

const INTERNAL =
  /explain|\b(tablesample|ctid|[xc]min|[xc]max|relpages|reltuples|relallvisible|relfilenode|reltoastrelid|pg_stat\w*|pg_\w+_size|pg_relation_file\w+|pg_locks)\b/i;

/**
 * A statement's text, which for a `FETCH` is that of its cursor's declaration.
 * @param {import("./script.mjs").Step[]} steps
 * @param {number} index
 * @returns {string}
 */
export function queryOf(steps, index) {
  const sql = steps[index]?.sql ?? "";
  const cursor = /^fetch\s[^]*?(\w+)\s*$/i.exec(sql)?.[1];
  const declares = new RegExp(`^declare\\s+${cursor}\\s`, "i");
  const earlier = cursor ? steps.slice(0, index).reverse() : [];
  return earlier.find((step) => declares.test(step.sql))?.sql ?? sql;
}

/**
 * The output columns by which a statement sorts: none if it has no `ORDER BY`,
 * and all if a key is not plainly one of them.
 * @param {string} sql
 * @param {string[]} names
 * @returns {number[]}
 */
function sortColumns(sql, names) {
  let outer = sql.replace(/--.*|'[^']*'/g, "");
  for (let before = ""; before !== outer;)
    [before, outer] = [outer, outer.replace(/\([^()]*\)/g, "#")];
  const keys = /\border\s+by\s([^]*?)(\b(limit|offset|fetch|for)\b|;|$)/i.exec(
    outer,
  )?.[1];
  const columns = (keys?.split(",") ?? []).map((key) => {
    const name =
      /^\s*(?:\w+\.)?(\w+)(\s+(asc|desc|nulls|first|last|using|[<>]))*\s*$/i
        .exec(key)?.[1]
        ?.toLowerCase() ?? "";
    if (/^\d+$/.test(name)) return Number(name) - 1;
    return names.indexOf(name) === names.lastIndexOf(name)
      ? names.indexOf(name)
      : -1;
  });
  return columns.includes(-1) ? [...names.keys()] : columns;
}

/**
 * Tags, column names and types, the rows as a multiset, and the order of the sort keys.
 * @param {string} sql
 * @param {Outcome} outcome
 * @returns {string}
 */
function compared(sql, { results }) {
  return JSON.stringify(
    results.map(({ tag, names, types, rows }) => {
      const keys = sortColumns(sql, names);
      const order = rows.map((row) => keys.map((key) => row[key]));
      return [
        tag,
        names,
        types,
        rows.map((row) => JSON.stringify(row)).sort(),
        order,
      ];
    }),
  );
}

/**
 * @param {Outcome} outcome
 * @returns {boolean}
 */
export function isUnsupported({ code, message = "" }) {
  return code === "0A000" && message.includes("by the emulator");
}

/**
 * @param {string} sql
 * @param {Outcome} original Postgres's, when it runs every statement.
 * @param {Outcome} expected Postgres's, when it leaves out what the emulator refused.
 * @param {Outcome} actual
 * @param {() => Promise<Outcome | undefined>} again Postgres's in a second run like that.
 * @returns {Promise<Verdict>}
 */
export async function judge(sql, original, expected, actual, again) {
  if (actual.code) {
    if (actual.code === original.code && expected.code) return "same";
    if (isUnsupported(actual)) return "unsupported";
    if (!expected.code) return "refused";
    return actual.code === expected.code || !original.code
      ? "follows"
      : "sqlstate";
  }
  if (expected.code) return "accepted";
  const answer = compared(sql, expected);
  if (answer === compared(sql, actual)) return "same";
  if (INTERNAL.test(sql)) return "internal";
  return answer === compared(sql, (await again()) ?? expected)
    ? "silent"
    : "varies";
}

/**
 * An outcome in a line, with the rows that another lacks, or else all.
 * @param {Outcome} outcome
 * @param {Outcome} other
 * @returns {string}
 */
export function show({ code, message, results }, other) {
  if (code) return `${code} ${message}`;
  const texts = (/** @type {Result[]} */ all) =>
    all.flatMap(({ rows }) => rows.map((row) => JSON.stringify(row)));
  const theirs = new Set(texts(other.results));
  const own = texts(results).filter((row) => !theirs.has(row));
  const heads = results.map(({ tag, names, types }) =>
    [tag, ...names.map((name, index) => `${name}:${types[index]}`)].join(" "),
  );
  return `${heads.join("; ")} ${(own.length > 0 ? own : texts(results)).join("")}`;
}
