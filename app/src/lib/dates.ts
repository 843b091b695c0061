/** Calendar days as `YYYY-MM-DD`, the form that Postgres and date inputs share. */

const DAY_MS = 86_400_000;
const MONTHS =
  "January February March April May June July August September October November December".split(
    " ",
  );
const INDIA_OFFSET_MS = 5.5 * 3_600_000;

export type Period = { from: string; to: string };

function dayAt(milliseconds: number): string {
  return new Date(milliseconds).toISOString().slice(0, 10);
}

/** The day in India on which an instant falls. */
export function dayInIndia(instant: string | number): string {
  return dayAt(new Date(instant).getTime() + INDIA_OFFSET_MS);
}

export function today(): string {
  return dayInIndia(Date.now());
}

export function addDays(day: string, days: number): string {
  return dayAt(Date.parse(day) + days * DAY_MS);
}

/** As in Postgres, 31 January plus a month is the last day of February. */
export function addMonths(day: string, months: number): string {
  const date = new Date(day);
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth() + months];
  return dayAt(
    Math.min(
      Date.UTC(year, month, date.getUTCDate()),
      Date.UTC(year, month + 1, 0),
    ),
  );
}

export function daysBetween(from: string, to: string): number {
  return Math.round((Date.parse(to) - Date.parse(from)) / DAY_MS);
}

export function daysUntil(day: string): number {
  return daysBetween(today(), day);
}

/** 1 to 12 for a month's name, whole or cut to three letters or more. */
export function monthNamed(word: string): number | undefined {
  const index = MONTHS.findIndex((month) =>
    month.toLowerCase().startsWith(word.toLowerCase()),
  );
  return word.length >= 3 && index >= 0 ? index + 1 : undefined;
}

/** `Mar 2026`, from a day or from `YYYY-MM`. */
export function formatMonth(day: string): string {
  return `${MONTHS[Number(day.slice(5, 7)) - 1]?.slice(0, 3) ?? ""} ${day.slice(0, 4)}`;
}

/** `5 Mar 2026`. */
export function formatDay(day: string): string {
  return `${String(Number(day.slice(8, 10)))} ${formatMonth(day)}`;
}

export function formatPeriod(from: string, to: string): string {
  return `${formatDay(from)} – ${formatDay(to)}`;
}

const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

/** `in 12 days`, `today` or `3 days ago`. */
export function relativeDay(day: string): string {
  return relative.format(daysUntil(day), "day");
}

/** The calendar year in which a day's April-to-March year begins. */
export function financialYearOf(day: string): number {
  return Number(addMonths(day, -3).slice(0, 4));
}

export function financialYear(year: number): Period {
  return { from: `${String(year)}-04-01`, to: `${String(year + 1)}-03-31` };
}

export function financialYearLabel(year: number): string {
  return `FY ${String(year)}-${String(year + 1).slice(2)}`;
}

/** This month so far and the eleven before it. */
export function lastTwelveMonths(): Period {
  return { from: addMonths(`${today().slice(0, 7)}-01`, -11), to: today() };
}

/** Each `YYYY-MM` that a period touches. */
export function monthsOf({ from, to }: Period): string[] {
  const months = [];
  for (let day = `${from.slice(0, 7)}-01`; day <= to; day = addMonths(day, 1)) {
    months.push(day.slice(0, 7));
  }
  return months;
}
