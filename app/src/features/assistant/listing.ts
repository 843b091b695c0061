/** What every subject shares: ranking, grouping, bounding and wording its rows. */
import type { Property } from "@/api/properties";
import { cityName } from "@/lib/cities";
import { formatMonth, today } from "@/lib/dates";
import { rupees, sumOf } from "@/lib/money";
import { count, joinParts } from "@/lib/wording";
import { Declined, type Question } from "./parse/question";
import type { Tag } from "./parse/vocabulary";

export type RecordLink = { label: string; to: string };

/** An answer with no links found nothing. */
export type Finding = { text: string; links: RecordLink[] };

export type Row = {
  name: string;
  to: string;
  propertyId: string | null;
  amount?: number;
  day?: string;
  /** Said after the name, in place of the amount. */
  detail?: string;
  category?: string;
};

export type Listing = {
  /** What was looked up, in the user's terms. */
  subject: string;
  rows: Row[];
  none: string;
  /** The headline, from the rows' total and the rows. */
  some: (total: number, rows: Row[]) => string;
  /** What the rows' amounts are. With none, they cannot be ranked, bounded or averaged. */
  unit?: "rupees" | "percent" | "sq ft";
  /** For rows that only make sense added up, such as ledger lines. */
  groupBy?: Grouping;
};

export type Grouping = "property" | "city" | "month" | "category" | "name";

const SPELLED_OUT = 3;
const HIGH: Tag[] = ["most", "largest", "dearest"];
const LOW: Tag[] = ["least", "smallest", "cheapest"];

const formats = {
  rupees,
  percent: (amount: number) => `${amount.toFixed(2)}%`,
  "sq ft": (amount: number) => count(Math.round(amount), "sq ft", "sq ft"),
};

export function propertyRow({ id, name }: Property): Row {
  return { name, to: `/properties/${id}`, propertyId: id };
}

/** One row for each group, with its total, or its number of rows where there are no amounts. */
function grouped(rows: Row[], by: Grouping, properties: Property[]): Row[] {
  const groups = new Map<string, Row>();
  for (const row of rows) {
    const property = properties.find(({ id }) => id === row.propertyId);
    const name = {
      property: property?.name,
      city: property && cityName(property.city),
      month: row.day && formatMonth(row.day),
      category: row.category,
      name: row.name,
    }[by];
    if (!name) throw new Declined(`I cannot split that by ${by}.`);
    const key = by === "property" ? (row.propertyId ?? "") : name;
    const amount = sumOf(
      [groups.get(key)?.amount ?? 0, row.amount ?? 1],
      (each) => each,
    );
    const to =
      by === "city"
        ? "/properties"
        : by === "property" || by === "name"
          ? row.to
          : row.to.replace(/property=[^&]*&/, "");
    groups.set(key, { name, to, propertyId: null, amount });
  }
  return [...groups.values()];
}

/** The first rows by a key, and any that tie with the last of them. */
function leading(rows: Row[], key: (row: Row) => number, size: number): Row[] {
  const sorted = rows.toSorted((a, b) => key(a) - key(b));
  const last = sorted[size - 1];
  return last ? sorted.filter((row) => key(row) <= key(last)) : sorted;
}

export function present(
  question: Question,
  listing: Listing,
  properties: Property[],
): Finding {
  const { unit } = listing;
  const format = unit ? formats[unit] : String;
  const said = (row: Row): string =>
    joinParts(
      [
        row.name,
        row.detail ?? (row.amount !== undefined && format(row.amount)),
      ],
      ": ",
    );
  const found = (text: string, rows: Row[]): Finding => ({
    text,
    links: rows.map((row) => ({ label: said(row), to: row.to })),
  });
  const spelled = (rows: Row[]): string => `${rows.map(said).join("; ")}.`;
  const headline = (rows: Row[]): string =>
    listing.some(
      sumOf(rows, (row) => row.amount ?? 0),
      rows,
    );

  const high = question.has(...HIGH);
  const isRanked = high || question.has(...LOW);
  const byProperty = question.take("property");
  const by: Grouping | undefined = question.take("city")
    ? "city"
    : (listing.groupBy ??
      (isRanked && byProperty && !unit ? "property" : undefined));
  if (by === "city" && unit === "percent")
    throw new Declined("I can give a yield for one city at a time.");
  question.take("each", "all");

  let { rows } = listing;
  if (by)
    rows = grouped(
      unit ? rows : rows.map((row) => ({ ...row, amount: 1 })),
      by,
      properties,
    );
  if (by && (isRanked || question.has("average") || by !== "property"))
    question.understood.push(by === "name" ? "by tenant" : `by ${by}`);
  if (unit || by)
    rows = rows.toSorted((a, b) => (b.amount ?? 0) - (a.amount ?? 0));

  const bounds = unit ? question.takeBounds() : [];
  for (const { isPercent, label, holds } of bounds) {
    if (unit !== (isPercent ? "percent" : "rupees"))
      throw new Declined(`I cannot compare that with "${label}".`);
    rows = rows.filter((row) => holds(row.amount ?? 0));
    question.understood.push(label);
  }
  const none = bounds.length > 0 ? "None." : listing.none;

  if (isRanked && (unit || by)) {
    question.take(...(high ? HIGH : LOW));
    question.understood.push(high ? "highest" : "lowest");
    // A group with no rows at all would be the true lowest.
    if (!high && by === "property" && rows.length < properties.length)
      rows = [
        ...rows,
        ...properties
          .filter(({ name }) => !rows.some((row) => row.name === name))
          .map((property) => ({ ...propertyRow(property), amount: 0 })),
      ];
    rows = leading(
      rows,
      (row) => (high ? -1 : 1) * (row.amount ?? 0),
      question.size ?? 1,
    );
    return found(
      rows.length > 0
        ? `${high ? "Highest" : "Lowest"}: ${spelled(rows)}`
        : none,
      rows,
    );
  }

  const order =
    !by && rows.every(({ day }) => day)
      ? question.takeOne("latest", "earliest", "next")
      : undefined;
  if (order) {
    question.understood.push(order);
    const dated =
      order === "next" ? rows.filter(({ day = "" }) => day >= today()) : rows;
    rows = leading(
      dated,
      ({ day = "" }) => (order === "latest" ? -1 : 1) * Date.parse(day),
      question.size ?? 1,
    );
    return found(rows.length > 0 ? spelled(rows) : none, rows);
  }

  if (unit && question.take("average")) {
    question.understood.push("average");
    const mean = sumOf(rows, (row) => row.amount ?? 0) / rows.length;
    return found(
      rows.length > 0
        ? `The average of ${String(rows.length)} is ${format(mean)}.`
        : none,
      rows,
    );
  }

  if (rows.length === 0) return found(none, []);
  if (bounds.length > 0 && (by || unit === "percent"))
    return found(`${String(rows.length)} found: ${spelled(rows)}`, rows);
  const source = by ? listing.rows : rows;
  const places = new Set(
    source.map(({ propertyId }) => propertyId).filter(Boolean),
  ).size;
  return found(
    joinParts(
      [
        headline(source),
        by === "city" &&
          `In ${count(rows.length, "city", "cities")}: ${spelled(rows)}`,
        byProperty &&
          by !== "city" &&
          places > 0 &&
          places !== source.length &&
          `That is across ${count(places, "property", "properties")}.`,
        !by && rows.length <= SPELLED_OUT && spelled(rows),
      ],
      " ",
    ),
    rows,
  );
}
