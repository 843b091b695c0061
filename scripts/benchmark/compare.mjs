// The emulator beside its peers: the same data, the same load, one at a time.
import { execFile } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { median, printTable, show, time } from "./figures.mjs";

/**
 * @typedef {import("./server.mjs").Server} Server
 * @typedef {import("./server.mjs").Call & {holds: string, times: number}} Load
 *   A call whose answer must hold some text a number of times.
 * @typedef {{health: Load, read: Load, embed: Load, insert: Load}} Loads
 * @typedef {object} Contender
 * @property {string} name
 * @property {() => Promise<{server: Server, loads: Loads}>} prepare
 *   Starts a server on disk, with the data and a signed-in owner.
 * @typedef {Record<"restart" | "memory" | keyof Loads, number>} Figures
 */

const script = fileURLToPath(new URL("load.lua", import.meta.url));

/**
 * Requests a second over 16 connections. One wrong answer is an error.
 * @param {Server} server
 * @param {Load} load
 * @param {number} seconds
 * @returns {Promise<number>}
 */
async function throughput(server, load, seconds) {
  const { path, method = "GET", headers = {}, body = "", holds, times } = load;
  const { stdout } = await promisify(execFile)("wrk", [
    ...["-t1", "-c16", `-d${seconds}s`, "--timeout", "10s", "-s", script],
    ...Object.entries(headers).flatMap((header) => ["-H", header.join(": ")]),
    `http://127.0.0.1:${server.port}${path}`,
    ...["--", method, String(body), holds, String(times)],
  ]);
  const [, rate, failed] = /^result (\S+) (\d+)$/m.exec(stdout) ?? [];
  if (failed !== "0") throw new Error(`${path}: wrong answers\n${stdout}`);
  return Number(rate);
}

/**
 * @param {Contender} contender
 * @param {number} seconds
 * @returns {Promise<Figures>}
 */
async function measure(contender, seconds) {
  const { server, loads } = await contender.prepare();
  const restart = await median(5, async () => {
    await server.stop();
    return time(() => server.start(loads.read));
  });
  await delay(2000);
  const memory = server.memory();
  /** @type {(load: Load) => Promise<number>} */
  const warmed = async (load) => {
    await throughput(server, load, 1);
    return throughput(server, load, seconds);
  };
  const health = await warmed(loads.health);
  const read = await warmed(loads.read);
  const embed = await warmed(loads.embed);
  const insert = await warmed(loads.insert);
  await server.stop();
  return { restart, memory, health, read, embed, insert };
}

/** @type {[keyof Figures, string, string][]} */
const ROWS = [
  ["restart", "Restart to first answer", " ms"],
  ["memory", "Memory at rest", " MB"],
  ["read", "Read by key", "/s"],
  ["embed", "50 rows with an embed", "/s"],
  ["insert", "Insert", "/s"],
  ["health", "Health route", "/s"],
];

/**
 * Measures each, and prints how many times better the first is than the rest.
 * @param {Contender[]} contenders
 * @param {number} seconds
 * @returns {Promise<void>}
 */
export async function compare(contenders, seconds) {
  /** @type {Figures[]} */
  const all = [];
  for (const contender of contenders)
    all.push(await measure(contender, seconds));
  const [ours, ...peers] = all;
  if (!ours) return;
  const names = contenders.map(({ name }) => name);
  const against = names.slice(1).map((name) => `Against ${name}`);
  const rows = ROWS.map(([key, label, unit]) => {
    const isRate = unit === "/s";
    return [
      label,
      ...all.map((figures) => show(figures[key], unit)),
      ...peers.map((peer) =>
        show((ours[key] / peer[key]) ** (isRate ? 1 : -1), " times"),
      ),
      isRate ? `${Math.round((100 * ours[key]) / ours.health)}%` : "",
    ];
  });
  printTable(["", ...names, ...against, "Share of health route"], rows);
}
