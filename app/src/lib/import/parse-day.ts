import { addDays, monthNamed } from "@/lib/dates";

/** Excel counts days from here, and writes the count when a cell has lost its date format. */
const EXCEL_EPOCH = "1899-12-30";

const TIME_OF_DAY = /[t\s]+\d{1,2}:\d{2}.*$/;

function calendarDay(year: number, month: number, day: number): string | null {
  const date = new Date(Date.UTC(year, month - 1, day));
  const exists =
    year >= 1900 &&
    year < 2100 &&
    date.getUTCMonth() === month - 1 &&
    date.getUTCDate() === day;
  return exists ? date.toISOString().slice(0, 10) : null;
}

function monthNumber(text: string): number {
  return /^\d+$/.test(text) ? Number(text) : (monthNamed(text) ?? 0);
}

/** A flat may be booked years before it is built, so a two-digit year can be up to ten years ahead. */
function fullYear(text: string): number {
  if (text.length !== 2) return Number(text);
  const year = 2000 + Number(text);
  return year > new Date().getFullYear() + 10 ? year - 100 : year;
}

function partsOf(text: string): string[] {
  return text
    .toLowerCase()
    .replace(TIME_OF_DAY, "")
    .replace(/(\d)(st|nd|rd|th)\b/, "$1")
    .split(/[\s,./-]+/)
    .filter(Boolean);
}

/** Reads `31/03/2021`, `31-Mar-21`, `March 31, 2021`, `2021-03-31` or Excel's `44286`. Numbers are day-first. */
export function parseDay(text: string): string | null {
  if (/^\d{5}(\.\d+)?$/.test(text))
    return parseDay(addDays(EXCEL_EPOCH, Math.floor(Number(text))));
  const parts = partsOf(text);
  const [first = "", second = "", third = ""] = parts;
  if (parts.length !== 3) return null;
  if (/^\d{4}$/.test(first))
    return calendarDay(Number(first), monthNumber(second), Number(third));
  const [day, month] = /^\d/.test(first) ? [first, second] : [second, first];
  return calendarDay(fullYear(third), monthNumber(month), Number(day));
}

/** Whether a date makes sense only with its month first, as `03/31/2021` does. */
export function isMonthFirst(text: string): boolean {
  const [first = "", second = "", third = ""] = partsOf(text);
  return (
    parseDay(text) === null && parseDay(`${second}/${first}/${third}`) !== null
  );
}
