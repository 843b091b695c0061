// Ordinary queries on a large database, beside real Postgres on the same machine.
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import pg from "pg";
import { median, printTable, show } from "./figures.mjs";
import { freePort, processorTime } from "./server.mjs";
import { startEmulator } from "./supabase.mjs";

const SIZES = [100_000, 1_000_000];
const ROUNDS = 5;
/** A round repeats a query until it has taken this many milliseconds. */
const ROUND_LENGTH = 40;

/** @param {string} name */
const read = (name) => readFileSync(new URL(name, import.meta.url), "utf8");

/** Each query has its name in a comment above it. */
export const QUERIES = read("shop-queries.sql")
  .split(/^-- /m)
  .slice(1)
  .map((block) => {
    const [name = "", ...lines] = block.split("\n");
    return { name, sql: lines.join("\n") };
  });

/** A connection, and the process that does its work. */
export class Database {
  /**
   * @param {string} url
   * @param {number} [pid] Without it, the process is the connection's backend.
   * @returns {Promise<Database>}
   */
  static async open(url, pid) {
    const client = new pg.Client(url);
    await client.connect();
    // Parallel workers are processes of their own, whose time would go uncounted.
    await client.query(
      "set statement_timeout = 0; set timezone = 'UTC'; set max_parallel_workers_per_gather = 0",
    );
    const { rows } = await client.query("select pg_backend_pid() as pid");
    return new Database(client, pid ?? Number(rows[0].pid));
  }

  /**
   * @param {pg.Client} client
   * @param {number} pid
   */
  constructor(client, pid) {
    this.client = client;
    this.pid = pid;
  }

  /**
   * @param {number} rows
   * @returns {Promise<void>}
   */
  async fill(rows) {
    const script = read("shop.sql").replaceAll(":rows", String(rows));
    for (const part of script.split(/(?<=;\n)(?=insert|create)/))
      await this.client.query(part);
    await this.client.query("vacuum analyze");
  }

  /**
   * @param {string} text
   * @returns {Promise<string>}
   */
  async answer(text) {
    const types = { getTypeParser: () => String };
    const { rows } = await this.client.query({ text, types, rowMode: "array" });
    return JSON.stringify(rows);
  }

  /**
   * The milliseconds of processor time that one run of a query takes.
   * @param {string} sql
   * @param {number} rounds
   * @returns {Promise<number>}
   */
  cost(sql, rounds = ROUNDS) {
    return median(rounds, async () => {
      const [start, before] = [performance.now(), processorTime(this.pid)];
      let runs = 0;
      for (; performance.now() - start < ROUND_LENGTH; runs++)
        await this.answer(sql);
      return (processorTime(this.pid) - before) / runs;
    });
  }
}

/**
 * Fails unless both give the same rows. Postgres's vector index is approximate, so its answer is
 * taken with no index scan.
 * @param {Database} emulator
 * @param {Database} postgres
 * @param {string} sql
 * @returns {Promise<void>}
 */
export async function checkAnswer(emulator, postgres, sql) {
  await postgres.client.query("set enable_indexscan = off");
  const expected = await postgres.answer(sql);
  await postgres.client.query("reset enable_indexscan");
  const actual = await emulator.answer(sql);
  if (actual !== expected || expected === "[]")
    throw new Error(`${sql}\nPostgres ${expected}\nemulator ${actual}`);
}

/**
 * For each query, the milliseconds of the emulator and of Postgres.
 * @param {string} binary
 * @param {string} postgresUrl
 * @param {number} rows
 * @returns {Promise<[number, number][]>}
 */
async function measure(binary, postgresUrl, rows) {
  const [port, name] = [
    await freePort(),
    `shop_${randomBytes(6).toString("hex")}`,
  ];
  const server = await startEmulator(binary, "-- No tables.", port);
  const own = `postgres://postgres@127.0.0.1:${port}/postgres`;
  const emulator = await Database.open(own, server.pid);
  const admin = await Database.open(postgresUrl);
  await admin.client.query(`create database ${name}`);
  const url = Object.assign(new URL(postgresUrl), { pathname: name }).href;
  const postgres = await Database.open(url);
  try {
    await Promise.all([emulator.fill(rows), postgres.fill(rows)]);
    /** @type {[number, number][]} */
    const costs = [];
    for (const { sql } of QUERIES) {
      await checkAnswer(emulator, postgres, sql);
      costs.push([await emulator.cost(sql), await postgres.cost(sql)]);
    }
    return costs;
  } finally {
    await postgres.client.end();
    await admin.client.query(`drop database ${name} with (force)`);
    await Promise.all([admin.client.end(), emulator.client.end()]);
    await server.stop();
  }
}

/**
 * @param {string} binary
 * @param {string} postgres
 * @returns {Promise<void>}
 */
export async function measureQueries(binary, postgres) {
  const headings = ["Query"];
  const lines = [...QUERIES.map(({ name }) => [name]), ["Geometric mean"]];
  for (const rows of SIZES) {
    const costs = await measure(binary, postgres, rows);
    const logs = costs.map(([ours, theirs]) => Math.log(ours / theirs));
    const mean = Math.exp(logs.reduce((a, b) => a + b) / logs.length);
    headings.push(`${rows.toLocaleString("en-US")} rows`, "Against Postgres");
    costs.forEach(([ours, theirs], at) =>
      lines[at]?.push(show(ours, " ms"), show(ours / theirs)),
    );
    lines.at(-1)?.push("", show(mean));
  }
  printTable(headings, lines);
}
