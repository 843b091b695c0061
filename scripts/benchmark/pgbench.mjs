// pgbench's default script over the Postgres port, beside real Postgres.
import { execFileSync } from "node:child_process";
import { median, printTable, show } from "./figures.mjs";
import { freePort } from "./server.mjs";
import { startEmulator } from "./supabase.mjs";

const SCALE = "10";
const CLIENTS = "4";

/**
 * @param {string} url
 * @param {string[]} args
 * @returns {string}
 */
function pgbench(url, ...args) {
  const env = { ...process.env, PGOPTIONS: "-c synchronous_commit=off" };
  return execFileSync("pgbench", [...args, url], {
    env,
    encoding: "utf8",
    stdio: "pipe",
  });
}

/**
 * Transactions a second: the median of three runs on fresh tables.
 * @param {string} url
 * @param {number} seconds
 * @returns {Promise<number>}
 */
async function rate(url, seconds) {
  pgbench(url, "--initialize", "--init-steps=dtGvp", "--scale", SCALE);
  const tps = await median(3, async () => {
    const report = pgbench(url, "--client", CLIENTS, "--time", String(seconds));
    return Number(/^tps = ([\d.]+)/m.exec(report)?.[1]);
  });
  pgbench(url, "--initialize", "--init-steps=d");
  return tps;
}

/**
 * @param {string} binary
 * @param {string} postgres
 * @param {number} seconds
 * @returns {Promise<void>}
 */
export async function measurePgbench(binary, postgres, seconds) {
  const port = await freePort();
  const server = await startEmulator(binary, "-- No tables.", port);
  const ours = await rate(
    `postgres://postgres@127.0.0.1:${port}/postgres`,
    seconds,
  );
  await server.stop();
  const theirs = await rate(postgres, seconds);
  printTable(
    ["pgbench", "Emulator", "Postgres", "Against Postgres"],
    [
      [
        `${CLIENTS} clients, scale ${SCALE}`,
        show(ours, "/s"),
        show(theirs, "/s"),
        show(ours / theirs, " times"),
      ],
    ],
  );
}
