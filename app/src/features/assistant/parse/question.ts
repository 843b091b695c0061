/**
 * A question as parts: tags, names, a period and a bound on an amount.
 *
 * A subject takes the parts that it acts on. If any is left once it has
 * answered, the answer was to some other question, and is thrown away.
 */
import { parseRupees, rupees } from "@/lib/money";
import type { Records } from "../api/records";
import { namesIn, type Name } from "./names";
import {
  ALL_TIME,
  isMonthOrYear,
  periodOf,
  smallNumber,
  type Direction,
  type NamedPeriod,
} from "./period";
import { tagOf, wordsOf, type Tag } from "./vocabulary";

type Bound = {
  label: string;
  isPercent: boolean;
  holds: (amount: number) => boolean;
};

type Meaning =
  | { is: "tag"; tag: Tag }
  | { is: "name"; name: Name }
  | { is: "bound"; bound: Bound }
  | { is: "top"; size: number; tag: Tag }
  | { is: "period" | "toDate" | "filler" | "other" };

type Part = Meaning & { words: string; taken?: boolean };

/** The question cannot be answered; the message says why. */
export class Declined extends Error {}

const LONGEST_PHRASE = 12;
const TO_DATE =
  /^(so far|(till|to|until|up to) (date|now)|till today|ever|all time|lifetime)$/;
const comparisons: [
  words: RegExp,
  label: string,
  test: (amount: number, limit: number) => boolean,
][] = [
  [
    /^(more than|over|above|greater than|higher than|exceeding)$/,
    "above",
    (amount, limit) => amount > limit,
  ],
  [
    /^(less than|under|below|lower than)$/,
    "below",
    (amount, limit) => amount < limit,
  ],
  [/^at least$/, "at least", (amount, limit) => amount >= limit],
  [/^(at most|up to)$/, "at most", (amount, limit) => amount <= limit],
];

function boundOf(phrase: string): Bound | undefined {
  const [, words = "", figure = "", unit] =
    /^([a-z ]+?) (?:rs |inr )?((?:[\d,.]+|a|one)(?: (?:l|lacs?|lakhs?|cr|crores?))?)(?: (k|thousand|percent|rupees))?$/.exec(
      phrase,
    ) ?? [];
  const [, label, test] =
    comparisons.find(([pattern]) => pattern.test(words)) ?? [];
  const value = parseRupees(figure.replace(/^(a|one) /, "1 "));
  if (!label || !test || value === null) return undefined;
  const isPercent = unit === "percent";
  const limit = unit === "k" || unit === "thousand" ? value * 1000 : value;
  // "More than 2" counts something other than rupees.
  if (!isPercent && limit < 100) return undefined;
  return {
    isPercent,
    label: `${label} ${isPercent ? `${String(limit)}%` : rupees(limit)}`,
    holds: (amount) => test(amount, limit),
  };
}

const RANKS: Tag[] = [
  "most",
  "least",
  "largest",
  "smallest",
  "dearest",
  "cheapest",
  "latest",
];

/** "Top 3", or "five highest". */
function topOf(phrase: string): Meaning | undefined {
  const [first = "", ...rest] = phrase.split(" ");
  const second = rest.join(" ");
  const size = smallNumber(first) ?? smallNumber(second);
  const tag = RANKS.find(
    (rank) => rank === tagOf(smallNumber(first) ? second : first),
  );
  return size && tag ? { is: "top", size, tag } : undefined;
}

function meaningOf(phrase: string, names: Name[] = []): Meaning | undefined {
  const whole = names.filter((name) => name.whole);
  const tag = tagOf(phrase);
  if (whole.length === 0) {
    if (tag) return tag === "filler" ? { is: "filler" } : { is: "tag", tag };
    if (TO_DATE.test(phrase)) return { is: "toDate" };
    if (periodOf(phrase, "future")) return { is: "period" };
    const [, start = ""] = /^from (.+)$/.exec(phrase) ?? [];
    if (isMonthOrYear(start))
      throw new Declined(
        `"${phrase}" could be "in ${start}" or "since ${start}". Which do you mean?`,
      );
    const bound = boundOf(phrase);
    if (bound) return { is: "bound", bound };
    const top = topOf(phrase);
    if (top) return top;
  }
  const candidates = whole.length > 0 ? whole : names;
  const [name] = candidates;
  if (candidates.length > 1)
    throw new Declined(
      `"${phrase}" could be ${candidates.map(({ label }) => label).join(" or ")}. Which do you mean?`,
    );
  return name && { is: "name", name };
}

/** At each word, the longest phrase that means something. */
function partsOf(text: string, records: Records): Part[] {
  const names = namesIn(records);
  const words = wordsOf(text);
  const parts: Part[] = [];
  while (words.length > 0) {
    let length = Math.min(words.length, LONGEST_PHRASE);
    let meaning: Meaning | undefined;
    for (; length > 0; length--) {
      const phrase = words.slice(0, length).join(" ");
      meaning = meaningOf(phrase, names.get(phrase));
      if (meaning) break;
    }
    parts.push({
      ...(meaning ?? { is: "other" }),
      words: words.splice(0, Math.max(length, 1)).join(" "),
    });
  }
  return parts.filter(({ is }) => is !== "filler");
}

export class Question {
  /** What has been understood so far, to show beside the answer. */
  readonly understood: string[] = [];
  /** Whether it asks how many. */
  readonly counts: boolean;
  /** Whether it asks how much. */
  readonly weighs: boolean;
  /** Whether the asker is the one who pays or owes, as in "what have I paid?". */
  readonly askerPays: boolean;
  private readonly parts: Part[];

  constructor(text: string, records: Records) {
    this.parts = partsOf(text, records);
    this.counts = /\b(how many|number of|count)\b/i.test(text);
    this.weighs = /\bhow much\b/i.test(text);
    this.askerPays =
      /\b(i|we)(['’]ve)?( (have|had|still|not|already|last|need|to))* (pay|paid|paying|owe)\b/i.test(
        text,
      );
  }

  private tagged(tags: Tag[]): Part[] {
    return this.parts.filter(
      (part) => "tag" in part && tags.includes(part.tag),
    );
  }

  private takeAll<Is extends Part["is"]>(is: Is): (Part & { is: Is })[] {
    const parts = this.parts.filter(
      (part): part is Part & { is: Is } => part.is === is,
    );
    for (const part of parts) part.taken = true;
    return parts;
  }

  has(...tags: Tag[]): boolean {
    return this.tagged(tags).length > 0;
  }

  mentions(...phrases: string[]): boolean {
    return this.parts.some(({ words }) => phrases.includes(words));
  }

  /** Marks the tags as acted on, and says whether the question had any of them. */
  take(...tags: Tag[]): boolean {
    const parts = this.tagged(tags);
    for (const part of parts) part.taken = true;
    return parts.length > 0;
  }

  /** Removes a tag that is satisfied already, so that no later step acts on it. */
  drop(tag: Tag): void {
    for (const part of this.tagged([tag]))
      this.parts.splice(this.parts.indexOf(part), 1);
  }

  /** Takes the first of the tags that the question has, and leaves the others. */
  takeOne<Wanted extends Tag>(...tags: Wanted[]): Wanted | undefined {
    return tags.find((tag) => this.take(tag));
  }

  /** A "not" and the tag that comes right after it. */
  private negation(tags: Tag[]): Part[] {
    const pairs = this.tagged(["not"]).map((not) =>
      this.parts.slice(this.parts.indexOf(not)).slice(0, 2),
    );
    return (
      pairs.find(([, next]) => next && this.tagged(tags).includes(next)) ?? []
    );
  }

  negates(...tags: Tag[]): boolean {
    return this.negation(tags).length > 0;
  }

  takeNegated(...tags: Tag[]): boolean {
    for (const part of this.negation(tags)) part.taken = true;
    return this.negates(...tags);
  }

  /** Takes an "except" and the one part after it, if that passes a test. */
  private takeExcepted(test: (part: Part) => boolean): Part | undefined {
    const [except] = this.tagged(["except"]);
    const next = except && this.parts[this.parts.indexOf(except) + 1];
    if (!next || !test(next)) return undefined;
    // "Except A and B" leaves out both, where only A would be.
    const after = this.parts[this.parts.indexOf(next) + 1];
    if (after && (after.is === "name" || this.tagged(["and"]).includes(after)))
      throw new Declined("I can leave out one thing at a time.");
    this.parts.splice(this.parts.indexOf(except), 2);
    return next;
  }

  takeExceptedName(): Name | undefined {
    const part = this.takeExcepted(
      (next) => next.is === "name" && next.name.kind !== "client",
    );
    return part?.is === "name" ? part.name : undefined;
  }

  takeExceptedTag<Wanted extends Tag>(...tags: Wanted[]): Wanted | undefined {
    const part = this.takeExcepted((next) => this.tagged(tags).includes(next));
    return tags.find((tag) => part?.is === "tag" && part.tag === tag);
  }

  get hasPeriod(): boolean {
    return this.parts.some(({ is }) => is === "period" || is === "toDate");
  }

  /** The period, without taking it. */
  peekPeriod(direction: Direction): NamedPeriod | undefined {
    const part = this.parts.find(({ is }) => is === "period");
    return part
      ? (periodOf(part.words, direction) ?? undefined)
      : this.hasPeriod
        ? ALL_TIME
        : undefined;
  }

  /** A second period is left over. */
  takePeriod(direction: Direction): NamedPeriod | undefined {
    const period = this.peekPeriod(direction);
    const part = this.parts.find(({ is }) => is === "period");
    if (part && period) part.taken = true;
    this.takeToDate();
    return period;
  }

  takeToDate(): void {
    this.takeAll("toDate");
  }

  get names(): Name[] {
    return this.parts.flatMap((part) =>
      part.is === "name" ? [part.name] : [],
    );
  }

  takeNames(...kinds: Name["kind"][]): Name[] {
    for (const part of this.parts)
      if (part.is === "name" && kinds.includes(part.name.kind))
        part.taken = true;
    return this.names.filter(({ kind }) => kinds.includes(kind));
  }

  get hasBound(): boolean {
    return this.parts.some(({ is }) => is === "bound");
  }

  takeBounds(): Bound[] {
    return this.takeAll("bound").map(({ bound }) => bound);
  }

  /** The 3 of "top 3". */
  get size(): number | undefined {
    return this.parts.flatMap((part) =>
      part.is === "top" ? [part.size] : [],
    )[0];
  }

  /** Words outside the vocabulary, which may be from a record's title. */
  get otherWords(): string[] {
    return this.parts
      .filter(({ is }) => is === "other")
      .map(({ words }) => words);
  }

  takeOtherWords(): void {
    this.takeAll("other");
  }

  /** An "and" between two names of a kind only lists them. Any other joins two questions. */
  get leftOver(): string[] {
    return this.parts
      .filter((part, at) => {
        const [before, after] = [this.parts[at - 1], this.parts[at + 1]];
        const lists =
          "tag" in part &&
          part.tag === "and" &&
          before?.is === "name" &&
          after?.is === "name" &&
          before.name.kind === after.name.kind;
        return !part.taken && !lists;
      })
      .map(({ words }) => words);
  }
}
