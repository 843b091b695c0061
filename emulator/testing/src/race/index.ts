// Searching the orders of a race. Each run follows a planned beginning, and then lets
// the moving call go on for as long as it can. Wherever another call was ready too, that
// is the beginning of a later run. Those that interrupt a call least often go first, as
// most races need only one interruption.
import { within } from "../routing/current.js";
import type { RaceOptions, RaceResult } from "../types.js";
import { RaceError } from "./error.js";
import { runOrder, type Choice, type Copy, type Run } from "./order.js";

/** Fails by throwing, or by giving `false`. */
export type RaceCheck<B> = (copy: B, results: unknown[]) => unknown;

/** The calls that get the first turns. */
interface Plan {
  turns: number[];
  interruptions: number;
}

const MOST_CALLS = 3;

export async function race<B>(
  newCopy: () => Promise<Copy<B>>,
  calls: ((copy: B) => unknown)[],
  check: RaceCheck<B>,
  { maxOrders = 100, seed = 0 }: RaceOptions,
): Promise<RaceResult> {
  if (calls.length < 2 || calls.length > MOST_CALLS)
    throw new RangeError(`A race takes 2 or 3 calls, not ${calls.length}.`);
  if (calls.some((call) => typeof call !== "function"))
    throw new TypeError(
      "Each call of a race must be a function, which is given a copy of the backend.",
    );
  if (!(maxOrders >= 1)) throw new RangeError("maxOrders must be at least 1.");

  const plans: Plan[] = [{ turns: [], interruptions: 0 }];
  const pick = picker(seed);
  let [orders, isRepeatable] = [0, true];
  let shortest: { error: RaceError; interruptions: number } | undefined;
  while (plans.length > 0 && orders < maxOrders) {
    const least = Math.min(...plans.map((it) => it.interruptions));
    if (shortest && least > shortest.interruptions) break;
    const next = pick(plans.filter((it) => it.interruptions === least));
    plans.splice(plans.indexOf(next), 1);
    const choose = (ready: number[], made: Choice[]): number => {
      const planned = next.turns[made.length];
      if (planned !== undefined && !ready.includes(planned))
        isRepeatable = false;
      const wishes = [planned, made.at(-1)?.chosen, ...ready];
      return wishes.find((it) => it !== undefined && ready.includes(it)) ?? 0;
    };
    const copy = await newCopy();
    try {
      const run = await runOrder(copy, calls, choose);
      if (orders++ === 0) requireStatements(run);
      plans.push(...branches(next, run.choices));
      const error = await judge(copy, check, run);
      if (error && (!shortest || isShorter(error, shortest.error)))
        shortest = { error, interruptions: least };
    } finally {
      await copy.delete();
    }
  }
  if (shortest) throw shortest.error;
  return { orders, exhaustive: isRepeatable && plans.length === 0 };
}

/** A call that goes to another backend would make any check pass. */
function requireStatements({ steps, results }: Run): void {
  const idle = results.findIndex((_, call) =>
    steps.every((step) => step.call !== call),
  );
  if (idle < 0) return;
  const result = results[idle];
  const cause =
    result instanceof Error ? result : (result as { error?: unknown })?.error;
  const said = (cause as { message?: string } | null | undefined)?.message;
  throw new Error(
    `Call ${idle + 1} of the race ran no statement on a table. ${said ? `It failed with: ${said}` : "Make its client from the copy that it is given."}`,
    { cause },
  );
}

/** The plans that part from a run after its own plan ended. */
function branches({ turns, interruptions }: Plan, choices: Choice[]): Plan[] {
  const taken = choices.map((it) => it.chosen);
  return choices.flatMap(({ ready, chosen }, at) => {
    const interrupts = ready.some((call) => call === taken[at - 1]);
    const others = at < turns.length ? [] : ready.filter((it) => it !== chosen);
    return others.map((other) => ({
      turns: [...taken.slice(0, at), other],
      interruptions: interruptions + Number(interrupts),
    }));
  });
}

async function judge<B>(
  copy: Copy<B>,
  check: RaceCheck<B>,
  { steps, results }: Run,
): Promise<RaceError | undefined> {
  try {
    const checking = async (): Promise<unknown> => check(copy.backend, results);
    if ((await within(copy.id, checking)) !== false) return undefined;
    return new RaceError(steps, results, "The check gave false.");
  } catch (error) {
    return new RaceError(steps, results, error);
  }
}

/** By its steps, and then by how often it goes from one call to another. */
function isShorter({ steps: a }: RaceError, { steps: b }: RaceError): boolean {
  const switches = (steps: typeof a): number =>
    steps.filter((step, at) => step.call !== steps[at - 1]?.call).length;
  return (a.length - b.length || switches(a) - switches(b)) < 0;
}

/** Takes the first of a list, or with a seed other than 0 any, by a linear congruential generator. */
function picker(seed: number): (plans: Plan[]) => Plan {
  let state = seed >>> 0;
  return (plans) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    const at = seed === 0 ? 0 : Math.floor((state / 2 ** 32) * plans.length);
    return plans[at] as Plan;
  };
}
