/** Reads a span of time. A year runs from April to March unless it is named by its number alone. */
import {
  addDays,
  addMonths,
  financialYear,
  financialYearLabel,
  financialYearOf,
  formatDay,
  formatMonth,
  formatPeriod,
  monthNamed,
  today,
  type Period,
} from "@/lib/dates";

export type NamedPeriod = Period & { label: string };

/** Which way a month with no year lies. */
export type Direction = "past" | "future";

export const ALL_TIME: NamedPeriod = {
  from: "1900-01-01",
  to: "2099-12-31",
  label: "to date",
};

const NUMBERS =
  "one two three four five six seven eight nine ten eleven twelve".split(" ");
const MONTHS_IN: Record<string, number> = { month: 1, quarter: 3, year: 12 };
const STEPS: Record<string, number> = {
  this: 0,
  current: 0,
  last: -1,
  previous: -1,
  next: 1,
  coming: 1,
};

export function smallNumber(word: string): number | undefined {
  return /^[1-9]\d{0,2}$/.test(word)
    ? Number(word)
    : NUMBERS.indexOf(word) + 1 || undefined;
}

function span(from: string, to: string): NamedPeriod {
  return {
    from,
    to,
    label:
      from === to ? `on ${formatDay(from)}` : `in ${formatPeriod(from, to)}`,
  };
}

function months(from: string, length: number): NamedPeriod {
  const period = span(from, addDays(addMonths(from, length), -1));
  return length === 1
    ? { ...period, label: `in ${formatMonth(from)}` }
    : period;
}

function financial(year: number): NamedPeriod {
  return { ...financialYear(year), label: `in ${financialYearLabel(year)}` };
}

export function thisMonth(): NamedPeriod {
  return months(`${today().slice(0, 7)}-01`, 1);
}

export function thisYear(): NamedPeriod {
  return financial(financialYearOf(today()));
}

function shift(day: string, amount: number, unit: string): string {
  const length = MONTHS_IN[unit];
  return length
    ? addMonths(day, amount * length)
    : addDays(day, amount * (unit === "week" ? 7 : 1));
}

/** This, the last or the next week, month, quarter or year. */
function stepped(step: number, unit: string): NamedPeriod {
  const { from } = thisMonth();
  if (unit === "month") return months(addMonths(from, step), 1);
  if (unit === "quarter")
    return months(
      addMonths(from, 3 * step - ((Number(from.slice(5, 7)) - 1) % 3)),
      3,
    );
  if (unit === "calendar year")
    return months(addMonths(`${from.slice(0, 4)}-01-01`, 12 * step), 12);
  if (unit !== "week") return financial(financialYearOf(from) + step);
  const monday = addDays(
    today(),
    7 * step - ((new Date(today()).getUTCDay() + 6) % 7),
  );
  return span(monday, addDays(monday, 6));
}

function namedMonth(text: string, direction: Direction): NamedPeriod | null {
  const [, step, name = "", year] =
    /^(?:(last|next|this) |month of )?([a-z]+)(?: (20\d\d|(?:this|last|next) year))?$/.exec(
      text,
    ) ?? [];
  const month = monthNamed(name);
  if (!month) return null;
  const now = thisMonth().from;
  const inYear = (number: number): string =>
    addMonths(`${String(number)}-01-01`, month - 1);
  const current = Number(now.slice(0, 4));
  if (year)
    return months(
      inYear(Number(year) || current + (STEPS[year.slice(0, 4)] ?? 0)),
      1,
    );
  const from = inYear(current);
  if (step === "last")
    return months(from < now ? from : inYear(current - 1), 1);
  if (step === "next")
    return months(from > now ? from : inYear(current + 1), 1);
  if (direction === "past")
    return months(from <= now ? from : inYear(current - 1), 1);
  return months(from >= now ? from : inYear(current + 1), 1);
}

function single(phrase: string, direction: Direction): NamedPeriod | null {
  const text = phrase.replace(/^the /, "");
  const days = ["yesterday", "today", "tomorrow"].indexOf(text);
  if (days >= 0)
    return span(addDays(today(), days - 1), addDays(today(), days - 1));
  if (/^(ytd|year to date)$/.test(text)) return span(thisYear().from, today());

  const [, way, number = "", unit = ""] =
    /^(last|past|previous|next|coming) (?:(\w+) )?(day|week|month|quarter|year)s?$/.exec(
      text,
    ) ?? [];
  const amount =
    smallNumber(number) ?? (way === "past" && !number ? 1 : undefined);
  if (way && amount)
    return STEPS[way] === 1
      ? span(today(), shift(today(), amount, unit))
      : span(addDays(shift(today(), -amount, unit), 1), today());

  const [, step = "", whole] =
    /^(\w+) (week|month|quarter|fy|(?:financial |fiscal |calendar )?year)$/.exec(
      text,
    ) ?? [];
  if (whole && step in STEPS) return stepped(STEPS[step] ?? 0, whole);

  const [, first, second] =
    /^(?:fy |financial year )?(?:20)?(\d\d)[-/](?:20)?(\d\d)$/.exec(text) ?? [];
  if (first)
    return Number(second) === Number(first) + 1
      ? financial(2000 + Number(first))
      : null;

  // FY26 is named after the year in which it ends.
  const ending = /^fy (\d\d)$/.exec(text)?.[1];
  if (ending) return financial(1999 + Number(ending));

  const year = /^(?:calendar year |year )?(20\d\d)$/.exec(text)?.[1];
  return year ? months(`${year}-01-01`, 12) : namedMonth(text, direction);
}

/** Whether it is a month or a year by name, such as `april`, `april 2026` or `2026`. */
export function isMonthOrYear(phrase: string): boolean {
  return (
    /^20\d\d$/.test(phrase) || !!monthNamed(phrase.replace(/ 20\d\d$/, ""))
  );
}

/** The period that a whole phrase names, or null. */
export function periodOf(
  phrase: string,
  direction: Direction,
): NamedPeriod | null {
  // On its own this is the verb.
  if (phrase === "may") return null;

  const opening =
    /^from (.+) (?:onwards?|(?:to|till|until) (?:date|now))$/.exec(phrase)?.[1];
  if (opening) return periodOf(`since ${opening}`, direction);

  const [, first = "", last = ""] =
    /^(?:from |between )?(.+) (?:to|till|until|through) (.+)$/.exec(phrase) ??
    /^between (.+) and (.+)$/.exec(phrase) ??
    [];
  const end = single(last, direction);
  const start = single(first, direction);
  if (start && end) {
    // A first month with no year is the latest one before the end.
    const month = monthNamed(first);
    const from = month
      ? addMonths(`${end.to.slice(0, 4)}-01-01`, month - 1)
      : start.from;
    const begins = month && from > end.to ? addMonths(from, -12) : from;
    return begins <= end.to ? span(begins, end.to) : null;
  }

  const [, word, rest = ""] =
    /^(?:(in|during|for|over|within|since|before|by(?: the)? end of|before the end of|by) )?(.+)$/.exec(
      phrase,
    ) ?? [];
  const ahead =
    word === "within" ||
    (word === "in" &&
      direction === "future" &&
      /^\w+ (day|week|month)s$/.test(rest));
  if (word === "since") {
    const since = single(rest, "past");
    return since && span(since.from, today());
  }
  const period =
    single(rest, direction) ??
    (ahead ? single(`next ${rest.replace(/^a /, "1 ")}`, direction) : null);
  if (!period || !word || !/^(before|by)/.test(word)) return period;
  const to = word === "before" ? addDays(period.from, -1) : period.to;
  return {
    from: direction === "future" ? today() : ALL_TIME.from,
    to,
    label: `up to ${formatDay(to)}`,
  };
}
