import { daysBetween } from "@/lib/dates";

export type CashFlow = { day: string; amount: number };

const LOWEST_RATE = -0.9999;
const HIGHEST_RATE = 100;

/**
 * The yearly rate at which the flows are worth nothing in total, counting days
 * over 365 as spreadsheets do. Null if no rate from -99.99% to 10,000% does it.
 */
export function xirr(flows: CashFlow[]): number | null {
  const [first] = flows;
  if (!first) return null;
  const timed = flows.map(({ day, amount }) => ({
    amount,
    years: daysBetween(first.day, day) / 365,
  }));
  const signAt = (rate: number): number =>
    Math.sign(
      timed.reduce(
        (total, { amount, years }) => total + amount / (1 + rate) ** years,
        0,
      ),
    );

  // Bisection: slower than Newton's method, but it cannot run away.
  let [low, high] = [LOWEST_RATE, HIGHEST_RATE];
  const lowSign = signAt(low);
  if (lowSign * signAt(high) !== -1) return null;
  while (high - low > 1e-10) {
    const middle = (low + high) / 2;
    if (signAt(middle) === lowSign) low = middle;
    else high = middle;
  }
  return low;
}
