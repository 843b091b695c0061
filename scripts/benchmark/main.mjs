// The benchmark. docs/performance.md gives the method and the figures.
import { cpus, totalmem, type } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { buildRelease, install, releaseBinary } from "../workspace.mjs";
import { compare } from "./compare.mjs";
import { measurePgbench } from "./pgbench.mjs";
import { pocketBase } from "./pocketbase.mjs";
import { measureProjects } from "./projects.mjs";
import { measureScaling } from "./scaling.mjs";
import { emulator, lite } from "./supabase.mjs";

const USAGE = `usage: npm run benchmark -- [options] [peers] [latency] [sandboxes] [scaling] [queries] [pgbench] [projects]
  --lite FILE        Supabase Lite's dist/cli/index.js
  --lite-node FILE   a Node 22 or later to run it with
  --pocketbase FILE  PocketBase's binary
  --postgres URL     a local Postgres with pgvector, for the queries, pgbench and cloning
  --projects DIR     a folder of Supabase projects, to time loading each
  --seconds N        the length of each load (default 5)
EMULATOR_BIN names the binary to measure; without it, a release is built.`;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    lite: { type: "string" },
    "lite-node": { type: "string", default: process.execPath },
    pocketbase: { type: "string" },
    postgres: { type: "string" },
    projects: { type: "string" },
    seconds: { type: "string", default: "5" },
    help: { type: "boolean" },
  },
});
const binary = resolve(process.env.EMULATOR_BIN ?? releaseBinary);

/** @type {Record<string, () => Promise<void>>} */
const parts = {
  peers: () =>
    compare(
      [
        emulator(binary),
        ...(values.lite
          ? [lite(values["lite-node"], resolve(values.lite))]
          : []),
        ...(values.pocketbase ? [pocketBase(resolve(values.pocketbase))] : []),
      ],
      Number(values.seconds),
    ),
  // These need npm packages, which a fresh clone gets only further down.
  latency: async () => (await import("./latency.mjs")).measureLatency(binary),
  sandboxes: async () =>
    (await import("./sandboxes.mjs")).measureSandboxes(binary, values.postgres),
  queries: async () => {
    if (values.postgres)
      await (
        await import("./queries.mjs")
      ).measureQueries(binary, values.postgres);
  },
  scaling: () => measureScaling(binary),
  pgbench: async () => {
    if (values.postgres)
      await measurePgbench(binary, values.postgres, Number(values.seconds));
  },
  projects: async () => {
    if (values.projects)
      await measureProjects(binary, resolve(values.projects));
  },
};

if (values.help || positionals.some((name) => !(name in parts))) {
  console.log(USAGE);
  process.exit(values.help ? 0 : 2);
}
if (process.env.EMULATOR_BIN) install();
else buildRelease();
const memory = Math.round(totalmem() / 2 ** 30);
console.log(`${type()}, ${cpus().length} x ${cpus()[0]?.model}, ${memory} GB`);
for (const [name, measure] of Object.entries(parts))
  if (positionals.length === 0 || positionals.includes(name)) await measure();
