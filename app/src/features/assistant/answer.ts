/** Matches a question to a subject, narrows the records to what it names, and words the result. */
import type { PropertyTotals } from "@/api/cash-flow";
import type { Period } from "@/lib/dates";
import { rupees, sumOf } from "@/lib/money";
import type { Records } from "./api/records";
import * as find from "./findings";
import { periodOf } from "./period";

type LoadTotals = (period: Period) => Promise<PropertyTotals[]>;

const NOT_UNDERSTOOD =
  "I did not understand that. I can answer questions about overdue rent, leases, deposits, vacancies, income, expenses, yield, value, repairs, legal duties, documents and deals.";

const BOOKS =
  /\b(income|earn\w*|collect\w*|receiv\w*|expenses?|spen[dt]\w*|profit|cash ?flow)\b/;

/** The first match wins, so the narrower subjects come first. */
const subjects: [RegExp, (records: Records) => find.Finding][] = [
  [/\b(documents?|papers?|certificates?)\b/, find.papers],
  [
    /\b(duty|duties|compliance|legal|deadlines?|police|regist\w+)\b/,
    find.deadlines,
  ],
  [/\b(repairs?|maintenance|complaints?)\b/, find.repairs],
  [/\b(deals?|pipeline)\b/, find.pipeline],
  [
    /\b(owes?|owed|owing|arrears?|overdue|unpaid|late|pending|outstanding|(not|\w+n't) paid)\b/,
    find.arrears,
  ],
  [/\b(expir\w+|ends?|ending|renew\w*)\b/, find.leaseEnds],
  [/\bdeposits?\b/, find.deposits],
  [/\b(vacan\w+|empty|occup\w+)\b/, find.vacancies],
  [/\b(yields?|roi|returns?|perform\w*)\b/, find.yields],
  [/\b(worth|value|invested|how many properties)\b/, find.worth],
  [/\b(rent|tenants?|leases?)\b/, find.currentRent],
];

function words(text: string): string {
  return ` ${text
    .toLowerCase()
    .replaceAll("’", "'")
    .replace(/[^\p{L}\p{M}\p{N}']+/gu, " ")
    .replaceAll("'s ", " ")
    .trim()} `;
}

/** The property, tenant or city that a question names, with only the records about it. */
function narrow(
  question: string,
  records: Records,
): { name?: string; records: Records } {
  const candidates = [
    ...records.properties.flatMap(({ id, name, city, locality }) =>
      [name, city, locality ?? city].map((each) => ({ name: each, id })),
    ),
    ...records.leases.map((lease) => ({
      name: lease.tenant_name,
      id: lease.property_id,
    })),
  ].filter(({ name }) => question.includes(words(name)));
  const name = candidates
    .map((each) => each.name)
    .sort((a, b) => b.length - a.length)[0];
  if (name === undefined) return { records };

  const ids = new Set<string | null>(
    candidates.filter((each) => each.name === name).map(({ id }) => id),
  );
  const about = <Row extends { property_id: string | null }>(
    rows: Row[],
  ): Row[] => rows.filter((row) => ids.has(row.property_id));
  const tenancies = records.leases.filter(
    (lease) => lease.tenant_name === name,
  );
  return {
    name,
    records: {
      properties: records.properties.filter(({ id }) => ids.has(id)),
      leases: tenancies.length > 0 ? tenancies : about(records.leases),
      requests: about(records.requests),
      duties: about(records.duties),
      documents: about(records.documents),
      deals: about(records.deals),
    },
  };
}

async function books(
  question: string,
  { properties }: Records,
  loadTotals: LoadTotals,
): Promise<find.Finding> {
  const period = periodOf(question);
  if (!period)
    return {
      text: "I can total income and expenses by month or by financial year only.",
      links: [],
    };
  const totals = await loadTotals(period);
  const lines = properties.flatMap((property) =>
    totals
      .filter((row) => row.property_id === property.id)
      .map((row) => ({ ...row, property })),
  );
  const income = sumOf(lines, (line) => line.income);
  const expenses = sumOf(lines, (line) => line.expenses);
  return {
    text: `In ${period.label}, income was ${rupees(income)} and expenses ${rupees(expenses)}, leaving ${rupees(income - expenses)}.`,
    links: lines
      .sort((a, b) => b.income - a.income)
      .map((line) =>
        find.propertyLink(
          line.property,
          `${rupees(line.income)} in, ${rupees(line.expenses)} out`,
        ),
      ),
  };
}

export async function answer(
  text: string,
  all: Records,
  loadTotals: LoadTotals,
): Promise<find.Finding> {
  const { name, records } = narrow(words(text), all);
  // A name such as "Lands End" must not choose the subject.
  const question = name ? words(text).replace(words(name), " ") : words(text);
  const finding = BOOKS.test(question)
    ? await books(question, records, loadTotals)
    : subjects.find(([pattern]) => pattern.test(question))?.[1](records);
  if (!finding) return { text: NOT_UNDERSTOOD, links: [] };
  // Saying what was counted shows when a name in the question went unrecognised.
  return {
    ...finding,
    text: `${name ? `For ${name}` : "Across your records"}: ${finding.text}`,
  };
}
