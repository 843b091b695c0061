// Runs a workload over several connections: in turns, or all at once.
import { setTimeout as sleep } from "node:timers/promises";
import {
  connect,
  Sessions,
} from "../../emulator/conformance/concurrency/sessions.mjs";
import { SET_UP } from "./workload.mjs";

/** @typedef {import("../../emulator/conformance/concurrency/sessions.mjs").Session} Session */
/** @typedef {import("./workload.mjs").Workload} Workload */
/** @typedef {{ who: string, sql: string, results: string[] }} Step */

const DEADLOCK_MS = 10;
const PREPARE = `set deadlock_timeout = ${DEADLOCK_MS}`;

/**
 * @template T
 * @param {string} url
 * @param {string} names A letter for each session.
 * @param {(sessions: Sessions) => Promise<T>} work
 * @returns {Promise<T>}
 */
async function withSessions(url, names, work) {
  const sessions = new Sessions(await connect(url));
  try {
    await sessions.monitor.query(SET_UP);
    await sessions.open(url, names);
    for (const session of sessions.all) await session.execute(PREPARE);
    return await work(sessions);
  } finally {
    sessions.close();
  }
}

/**
 * @param {Session} session
 * @param {import("./workload.mjs").Steps} steps
 * @returns {Promise<void>}
 */
async function run(session, steps) {
  for (let next = steps.next(); !next.done;)
    next = steps.next(await session.execute(next.value));
}

/**
 * @param {Sessions} sessions
 * @param {string} who
 * @param {string} sql
 * @returns {Promise<string[]>}
 */
async function takeStep(sessions, who, sql) {
  const results = await sessions.step(who, sql);
  // Once a waiter has looked for a deadlock, the victim is whoever closes the cycle.
  if (sessions.all.some(({ running }) => running)) await sleep(DEADLOCK_MS);
  return results;
}

/**
 * Runs transactions on six connections, each as fast as it can, and checks the outcome.
 * @param {string} url
 * @param {Workload} workload
 * @param {number} count
 * @returns {Promise<void>}
 */
export function race(url, workload, count) {
  return withSessions(url, "ABCDEF", async ({ all }) => {
    let left = count;
    await Promise.all(
      all.map(async (session) => {
        while (left-- > 0) await run(session, workload.transaction());
      }),
    );
    await run(workload.random.pick(all), workload.verify());
  });
}

/**
 * Runs transactions one statement at a time, in an order that the seed decides, and checks the
 * outcome. While a session waits, only those that it waits for go on, so waiters do not race.
 * @param {string} url
 * @param {Workload} workload
 * @param {number} count
 * @returns {Promise<Step[]>}
 */
export function interleave(url, workload, count) {
  return withSessions(url, "ABCD", async (sessions) => {
    /** @type {Step[]} */
    const trace = [];
    /** @type {Map<Session, { steps: import("./workload.mjs").Steps, sql: string }>} */
    const open = new Map();
    let left = count;
    /** @type {(session: Session) => void} */
    const advance = (session) => {
      const steps = open.get(session)?.steps ?? workload.transaction();
      const next = steps.next(session.result ?? "");
      if (!next.done) return void open.set(session, { steps, sql: next.value });
      open.delete(session);
      if (left-- > 0) advance(session);
    };
    try {
      left -= sessions.all.length;
      sessions.all.forEach(advance);
      while (open.size > 0) {
        const awaited = sessions.awaited();
        const session = workload.random.pick(
          awaited.length > 0 ? awaited : [...open.keys()],
        );
        const [who, sql] = [session.who, open.get(session)?.sql ?? ""];
        const results = await takeStep(sessions, who, sql);
        trace.push({ who, sql, results });
        if (results[0] === "timed out") throw new Error("A step timed out.");
        sessions.all.filter(({ result }) => result).forEach(advance);
      }
      await run(workload.random.pick(sessions.all), workload.verify());
    } catch (cause) {
      throw new Error(`${cause}\n${asScenario("that failed", trace)}`, {
        cause,
      });
    }
    return trace;
  });
}

/**
 * Plays recorded steps again.
 * @param {string} url
 * @param {Step[]} trace
 * @returns {Promise<{ at: number, results: string[] } | undefined>} The first that differs.
 */
export function replay(url, trace) {
  return withSessions(url, "ABCD", async (sessions) => {
    for (const [at, step] of trace.entries()) {
      const results = await takeStep(sessions, step.who, step.sql);
      if (results.join() !== step.results.join()) return { at, results };
    }
    return undefined;
  });
}

/**
 * @param {string} name
 * @param {Step[]} trace
 * @returns {string} The steps in the format of the recorded cases.
 */
export function asScenario(name, trace) {
  const lines = trace.flatMap(({ who, sql, results }) => [
    `${who}: ${sql}`,
    ...results.map((result) => `> ${result}`),
  ]);
  return [`scenario ${name}`, SET_UP, ...lines].join("\n");
}
