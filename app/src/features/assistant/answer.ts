/** Parses a question, has one subject answer it, and declines unless every part of it was used. */
import { joinParts } from "@/lib/wording";
import type { Asker } from "./api/records";
import { present, type Finding } from "./listing";
import { Declined, Question } from "./parse/question";
import { scopeOf } from "./scope";
import {
  arrears,
  credits,
  deposits,
  duesIn,
  nextDues,
  payments,
} from "./subjects/accounts";
import { books } from "./subjects/books";
import { deals, enquiries } from "./subjects/deals";
import { leaseDates, parties, rents } from "./subjects/leases";
import {
  anyProperties,
  holdings,
  purchases,
  yields,
} from "./subjects/properties";
import type { Sources, Subject } from "./subjects/subject";
import { documents, duties, repairs } from "./subjects/tasks";

/** `understood` is null for a question that was declined. */
type Answer = Finding & { understood: string | null };

const NOT_UNDERSTOOD =
  "I did not understand that. I can answer questions about rent, payments, leases, deposits, vacancies, income, expenses, yield, value, repairs, legal duties, documents and deals.";

/** The first to accept a question answers it, so the narrower subjects come first. */
const subjects: Subject[] = [
  enquiries,
  deals,
  duties,
  documents,
  repairs,
  deposits,
  credits,
  yields,
  duesIn,
  nextDues,
  arrears,
  leaseDates,
  purchases,
  holdings,
  payments,
  rents,
  books,
  parties,
  (question, scope) =>
    question.has("property", "city", "own") || scope.labels.length > 0
      ? anyProperties(question, scope)
      : null,
];

async function attempt(
  text: string,
  records: Asker,
  sources: Sources,
): Promise<Answer> {
  const question = new Question(text, records);
  if (question.has("elsewhere"))
    throw new Declined(
      "XIRR, net yield and the tax estimate are worked out under Performance.",
    );
  const scope = scopeOf(question, records);
  for (const subject of subjects) {
    const listing = await subject(question, scope, sources);
    if (!listing) continue;
    const finding = present(question, listing, scope.properties);
    const left = question.leftOver;
    if (left.length > 0)
      throw new Declined(
        `I cannot take "${left.join('", "')}" into account, so any figure might answer some other question. Try asking it another way.`,
      );
    return {
      ...finding,
      understood: joinParts([
        listing.subject,
        ...scope.labels,
        ...question.understood,
      ]),
    };
  }
  throw new Declined(NOT_UNDERSTOOD);
}

export async function answer(
  text: string,
  records: Asker,
  sources: Sources,
): Promise<Answer> {
  try {
    return await attempt(text, records, sources);
  } catch (error) {
    if (error instanceof Declined)
      return { text: error.message, links: [], understood: null };
    throw error;
  }
}
