// What a sandbox costs, on the demo and on a large database.
import { randomUUID } from "node:crypto";
import pg from "pg";
import { median, printTable, show, time } from "./figures.mjs";
import { post } from "./server.mjs";
import { ADMIN, SCHEMA, startEmulator } from "./supabase.mjs";

/** @typedef {import("./server.mjs").Server} Server */

const ALIVE = 200;
const ROUNDS = 10_000;

/** Fills a little over 50 MB. */
const LARGE = `${SCHEMA}
  insert into notes (owner, title, amount)
  select gen_random_uuid(), repeat(md5(n::text), 30), n from generate_series(1, 50000) as n;`;

/**
 * Makes a sandbox, reads a row from it, and gives its id.
 * @param {Server} server
 * @param {string} table
 * @returns {Promise<string>}
 */
export async function createAndQuery(server, table) {
  const { id, api_url } = JSON.parse(
    await server.send(post("/_emulator/v1/sandboxes", ADMIN, {})),
  );
  const path = `${new URL(api_url).pathname}/rest/v1/${table}?limit=1`;
  const rows = JSON.parse(await server.send({ path, headers: ADMIN }));
  if (rows.length !== 1) throw new Error(`A sandbox has no row in ${table}.`);
  return id;
}

/**
 * @param {Server} server
 * @param {string} table
 * @returns {Promise<[milliseconds: number, ...memory: string[]]>}
 */
async function measure(server, table) {
  /** @type {(rounds: number) => Promise<number>} */
  const churn = async (rounds) => {
    for (let round = 0; round < rounds; round++) {
      const path = `/_emulator/v1/sandboxes/${await createAndQuery(server, table)}`;
      await server.send({ path, method: "DELETE", headers: ADMIN });
    }
    return server.memory();
  };
  const early = await churn(ROUNDS / 100);
  const late = await churn(ROUNDS);
  const latency = await median(ALIVE, () =>
    time(() => createAndQuery(server, table)),
  );
  const each = (server.memory() - late) / ALIVE;
  await server.stop();
  return [latency, show(each, " MB"), `${show(early)} to ${show(late, " MB")}`];
}

/**
 * The same step on Postgres: clone a small database, connect, and query.
 * @param {string} url
 * @returns {Promise<number>}
 */
async function clonePostgres(url) {
  const admin = new pg.Client(url);
  await admin.connect();
  const name = `benchmark_${randomUUID().slice(0, 8)}`;
  const latency = await median(15, async () => {
    const clone = new pg.Client(
      Object.assign(new URL(url), { pathname: name }).href,
    );
    const elapsed = await time(async () => {
      await admin.query(`create database ${name} template template0`);
      await clone.connect();
      await clone.query("select 1");
    });
    await clone.end();
    await admin.query(`drop database ${name}`);
    return elapsed;
  });
  await admin.end();
  return latency;
}

/**
 * @param {string} binary
 * @param {string} [postgres]
 * @returns {Promise<void>}
 */
export async function measureSandboxes(binary, postgres) {
  const results = {
    "The demo": await measure(await startEmulator(binary), "testimonials"),
    "A 50 MB database": await measure(
      await startEmulator(binary, LARGE),
      "notes",
    ),
  };
  const clone = postgres ? await clonePostgres(postgres) : undefined;
  printTable(
    [
      "Sandbox of",
      "Create and first query",
      `Memory each, ${ALIVE} alive`,
      `Process over ${show(ROUNDS)} rounds`,
      "Against Postgres",
    ],
    Object.entries(results).map(([name, [latency, ...memory]]) => [
      name,
      show(latency, " ms"),
      ...memory,
      clone ? `${show(clone / latency)} times (${show(clone)} ms)` : "",
    ]),
  );
}
