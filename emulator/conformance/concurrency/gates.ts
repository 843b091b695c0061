// Locks as gates: a test holds one until the requests that it wants to overlap wait behind it.
import type pg from "pg";
import { expect } from "vitest";
import { connect, value } from "../wire/client.js";

/** Resolves once at least this many transactions wait for a lock. */
export async function waiting(client: pg.Client, count: number) {
  const sql = "select count(*)::int from pg_locks where not granted";
  await expect.poll(() => value(client, sql)).toBeGreaterThanOrEqual(count);
}

/** A connection in an open transaction that has run `sql`. */
export async function holding(dbUrl: string, sql: string) {
  const client = await connect(dbUrl);
  await client.query(`begin; ${sql}`);
  return client;
}

/** Makes 50 calls at once, and holds `lock` until several of them wait. */
export async function fifty<T>(
  dbUrl: string,
  lock: string,
  call: (index: number) => PromiseLike<T>,
): Promise<T[]> {
  const gate = await holding(dbUrl, lock);
  const calls = Promise.all(Array.from({ length: 50 }, (_, at) => call(at)));
  await waiting(gate, 5);
  await gate.query("commit");
  return calls;
}

/** How many answers are "ok", and how many have each error. */
export function tally(
  answers: { error: { code?: string; message: string } | null }[],
  by: "code" | "message" = "code",
) {
  const counts: Record<string, number> = {};
  for (const { error } of answers) {
    const outcome = error ? (error[by] ?? error.message) : "ok";
    counts[outcome] = (counts[outcome] ?? 0) + 1;
  }
  return counts;
}
