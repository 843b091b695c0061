import {
  addDays,
  addMonths,
  financialYear,
  financialYearLabel,
  financialYearOf,
  formatMonth,
  monthNamed,
  today,
  type Period,
} from "@/lib/dates";

type NamedPeriod = Period & { label: string };

const OTHER_SPANS =
  /\b(today|yesterday|days?|weeks?|quarters?|months|years|since|ever|next)\b/;

function month(from: string): NamedPeriod {
  return {
    from,
    to: addDays(addMonths(from, 1), -1),
    label: formatMonth(from),
  };
}

/** The month or financial year that a question asks about, by default this year. Null for any other span. */
export function periodOf(question: string): NamedPeriod | null {
  if (OTHER_SPANS.test(question)) return null;
  const thisMonth = `${today().slice(0, 7)}-01`;
  const back = /\b(last|previous)\b/.test(question) ? 1 : 0;
  const [year, ...otherYears] = question.match(/\b20\d\d\b/g) ?? [];
  const [named, ...otherMonths] = question
    .split(" ")
    .map(monthNamed)
    .filter(Boolean);
  const isOneYear = otherYears.every(
    (other) => Number(other) === Number(year) + 1,
  );
  if (otherMonths.length > 0 || !isOneYear) return null;

  if (named) {
    const from = addMonths(`${year ?? thisMonth.slice(0, 4)}-01-01`, named - 1);
    const latest = addMonths(thisMonth, -back);
    return month(!year && from > latest ? addMonths(from, -12) : from);
  }
  if (/\bmonth(ly)?\b/.test(question))
    return month(addMonths(thisMonth, -back));
  const first = year ? Number(year) : financialYearOf(today()) - back;
  return { ...financialYear(first), label: financialYearLabel(first) };
}
