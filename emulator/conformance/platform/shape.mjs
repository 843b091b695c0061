// Compares the columns, owners and grants of Supabase's schemas in two databases:
//
//   node shape.mjs --postgres URL --emulator URL
//   node shape.mjs --postgres URL --record
//
// The first is PostgreSQL 17 after Supabase's own migrations. `--record` saves its facts as
// shape.txt, which the tests hold the emulator to.
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import pg from "pg";

const RECORDED = new URL("shape.txt", import.meta.url);

/**
 * @param {string} connectionString
 * @returns {Promise<string[]>}
 */
export async function shapeOf(connectionString) {
  const client = new pg.Client({ connectionString });
  await client.connect();
  try {
    await client.query("set search_path = ''");
    const text = readFileSync(new URL("shape.sql", import.meta.url), "utf8");
    const { rows } = await client.query({ text, rowMode: "array" });
    return rows.map(([fact]) => String(fact)).sort();
  } finally {
    await client.end();
  }
}

/** @returns {string[]} */
export function recordedShape() {
  return readFileSync(RECORDED, "utf8").trim().split(/\r?\n/);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { values } = parseArgs({
    options: {
      postgres: { type: "string" },
      emulator: { type: "string" },
      record: { type: "boolean" },
    },
  });
  if (!values.postgres || !(values.emulator || values.record)) {
    console.error("Give --postgres URL, and --emulator URL or --record.");
    process.exit(2);
  }
  const theirs = await shapeOf(values.postgres);
  if (values.record) writeFileSync(RECORDED, `${theirs.join("\n")}\n`);
  if (values.emulator) {
    const ours = await shapeOf(values.emulator);
    const differences = [
      ...theirs
        .filter((it) => !ours.includes(it))
        .map((it) => `missing: ${it}`),
      ...ours.filter((it) => !theirs.includes(it)).map((it) => `extra: ${it}`),
    ];
    for (const line of differences) console.log(line);
    console.log(`${theirs.length} facts, ${differences.length} differences`);
    process.exitCode = differences.length > 0 ? 1 : 0;
  }
}
