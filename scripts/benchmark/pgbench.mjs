// pgbench's default script over the Postgres port, beside real Postgres.
import { execFileSync } from "node:child_process";
import { middle, printTable, show } from "./figures.mjs";
import { freePort } from "./server.mjs";
import { startEmulator } from "./supabase.mjs";

const SCALE = "10";
const CLIENTS = "4";
const ROUNDS = 7;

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
 * Transactions a second on each server. They take turns, since a machine's speed drifts.
 * @param {string[]} urls
 * @param {number} seconds
 * @returns {number[]}
 */
function rates(urls, seconds) {
  for (const url of urls)
    pgbench(url, "--initialize", "--init-steps=dtGvp", "--scale", SCALE);
  const run = ["--client", CLIENTS, "--time", String(seconds)];
  const rounds = Array.from({ length: ROUNDS }, () =>
    urls.map((url) =>
      Number(/^tps = ([\d.]+)/m.exec(pgbench(url, ...run))?.[1]),
    ),
  );
  for (const url of urls) pgbench(url, "--initialize", "--init-steps=d");
  return urls.map((_, at) => middle(rounds.map((round) => round[at] ?? NaN)));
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
  const own = `postgres://postgres@127.0.0.1:${port}/postgres`;
  const [ours = NaN, theirs = NaN] = rates([own, postgres], seconds);
  await server.stop();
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
