// Running the calls of a race once, in one order. The server stops each call before
// each of its statements, and this lets them go one at a time.
import { within } from "../routing/current.js";
import type { RaceStep } from "../types.js";

/** A fresh copy of the backend. */
export interface Copy<B> {
  backend: B;
  id: string;
  control<Answer>(
    method: string,
    route: string,
    body?: unknown,
  ): Promise<Answer>;
  delete(): Promise<void>;
}

/** A point at which one of the calls that were ready got the turn. */
export interface Choice {
  ready: number[];
  chosen: number;
}

/** What came of one order. */
export interface Run {
  choices: Choice[];
  steps: RaceStep[];
  /** What each call gave, or threw. */
  results: unknown[];
}

type CallState = "ready" | "blocked" | "away";

/** How long a call may take to reach its next statement or its end. */
const PATIENCE_MS = 10_000;

/** Runs the calls to their ends. `choose` picks among those that are ready. */
export async function runOrder<B>(
  copy: Copy<B>,
  calls: ((copy: B) => unknown)[],
  choose: (ready: number[], made: Choice[]) => number,
): Promise<Run> {
  const choices: Choice[] = [];
  const results: unknown[] = calls.map(() => undefined);
  const phases = calls.map((): "new" | "begun" | "ended" => "new");
  const begin = async (call: number): Promise<void> => {
    phases[call] = "begun";
    const work = async (): Promise<unknown> => calls[call]?.(copy.backend);
    results[call] = await within(copy.id, work).catch(
      (error: unknown) => error,
    );
    phases[call] = "ended";
  };

  /** Waits until nothing moves, and gives the calls that could. */
  const settle = async (): Promise<number[]> => {
    const deadline = performance.now() + PATIENCE_MS;
    for (;;) {
      const known = [...phases];
      const states = await copy.control<CallState[]>("GET", "/race");
      const all = [...known.keys()];
      const begun = all.filter((call) => known[call] === "begun");
      const moving = begun.find((call) => states[call] === "away");
      const ready = all.filter(
        (call) => known[call] === "new" || states[call] === "ready",
      );
      // Calls that all wait for locks are in a deadlock, which the database ends.
      if (moving === undefined && (ready.length > 0 || begun.length === 0))
        return ready;
      if (performance.now() > deadline)
        throw new Error(
          `Call ${(moving ?? begun[0] ?? 0) + 1} of the race neither ran a statement nor ended in ${PATIENCE_MS} ms.`,
        );
    }
  };

  await copy.control("POST", "/race", { calls: calls.length });
  for (let ready = await settle(); ready.length > 0; ready = await settle()) {
    const chosen = choose(ready, choices);
    choices.push({ ready, chosen });
    await copy.control("POST", "/race/turns", { call: chosen });
    if (phases[chosen] === "new") void begin(chosen);
  }
  const steps = await copy.control<RaceStep[]>("DELETE", "/race");
  return { choices, steps, results };
}
