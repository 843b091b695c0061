import type { LedgerLine } from "@/api/ledger";
import type { Receipt } from "@/api/receipts";
import { addDays, today, type Period } from "@/lib/dates";
import { NOTICE_DAYS } from "@/lib/portfolio";
import type { Listing } from "../listing";
import type { NamedPeriod } from "../parse/period";
import type { Question } from "../parse/question";
import { wordsOf } from "../parse/vocabulary";
import type { Scope } from "../scope";

/** What is too large to hold, and is fetched for the question that needs it. */
export type Sources = {
  ledger: (period: Period) => Promise<LedgerLine[]>;
  receipts: (period: Period) => Promise<Receipt[]>;
  /** The dues of a tenancy that fall in a period, in order. */
  dues: (
    tenancyId: string,
    period: Period,
  ) => Promise<{ due_on: string; amount: number; outstanding: number }[]>;
  newEnquiries: () => Promise<{ name: string; property_id: string }[]>;
};

/** Null, with nothing taken from the question, if it is about something else. */
export type Subject = (
  question: Question,
  scope: Scope,
  sources: Sources,
) => Listing | null | Promise<Listing | null>;

export function within(
  day: string | null | undefined,
  period: Period | undefined,
): boolean {
  return !period || (!!day && day >= period.from && day <= period.to);
}

/** These say "soon" too, unless the question asks for a date or an order. */
const IMMINENT = [
  "ending",
  "expiring",
  "running out",
  "up for renewal",
  "due for renewal",
  "need renewal",
  "need renewing",
];

/** The period ahead that a question names, or the next weeks if it says "soon". */
export function periodAhead(question: Question): NamedPeriod | undefined {
  const soon =
    question.take("soon") ||
    (question.mentions(...IMMINENT) &&
      !question.has("when", "next", "earliest", "latest"));
  question.take("future");
  return (
    question.takePeriod(question.has("past", "ended") ? "past" : "future") ??
    (soon
      ? {
          from: today(),
          to: addDays(today(), NOTICE_DAYS),
          label: `in the next ${String(NOTICE_DAYS)} days`,
        }
      : undefined)
  );
}

/** Keeps the records whose title has each word that the vocabulary lacks, if there are any such records. */
export function byTitle<Item extends { title: string }>(
  question: Question,
  items: Item[],
): Item[] {
  const words = question.otherWords;
  const fitting = items.filter(({ title }) =>
    words.every((word) =>
      wordsOf(title).some((each) => each === word || `${each}s` === word),
    ),
  );
  if (words.length === 0 || fitting.length === 0) return items;
  question.takeOtherWords();
  question.understood.push(`with "${words.join(" ")}" in the title`);
  return fitting;
}
