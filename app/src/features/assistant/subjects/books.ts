/** Questions about money in and out over a period. */
import type { LedgerLine } from "@/api/ledger";
import { ledgerCategories } from "@/config/labels";
import { financialYearOf, formatDay, today } from "@/lib/dates";
import { rupees, sumOf } from "@/lib/money";
import type { Grouping } from "../listing";
import { ALL_TIME, thisYear } from "../parse/period";
import { Declined, type Question } from "../parse/question";
import type { Subject } from "./subject";

const namedCategories = [
  "property_tax",
  "society_charges",
  "insurance",
  "loan_interest",
  "brokerage",
  "other_income",
] as const;

type Measure = {
  name: string;
  includes: (line: LedgerLine) => boolean;
  isNet?: boolean;
};

function categoryOf(
  tag: (typeof namedCategories)[number] | "repair",
): LedgerLine["category"] {
  return tag === "repair" ? "repairs" : tag;
}

function measureOf(question: Question): Measure {
  const excepted = question.takeExceptedTag(...namedCategories, "repair");
  if (excepted) {
    const { name, includes, isNet } = measureOf(question);
    const category = categoryOf(excepted);
    return {
      name: `${name} without ${ledgerCategories[category].toLowerCase()}`,
      includes: (line) => includes(line) && line.category !== category,
      isNet,
    };
  }
  const category = question.takeOne(...namedCategories, "repair");
  if (category) {
    const wanted = categoryOf(category);
    if (wanted === "loan_interest") question.take("loan");
    question.take(
      ...(wanted === "other_income"
        ? (["income", "received", "gets"] as const)
        : (["expense", "cost", "paid", "pay"] as const)),
    );
    return {
      name: ledgerCategories[wanted],
      includes: (line) => line.category === wanted,
    };
  }
  if (
    question.has("net") ||
    (question.has("income") && question.has("expense"))
  ) {
    question.take("net", "income", "expense", "and");
    return { name: "Net income", includes: () => true, isNet: true };
  }
  if (question.take("expense", "cost")) {
    question.take("paid", "pay");
    return { name: "Expenses", includes: (line) => !line.is_income };
  }
  question.take("income", "received", "gets");
  if (!question.take("rent"))
    return { name: "Income", includes: (line) => line.is_income };
  question.take("paid");
  return {
    name: "Rent received",
    includes: (line) => line.category === "rent",
  };
}

/** Whether a question about repairs asks what they cost. With just a period, it gets the cost. */
export function asksRepairCost(question: Question): boolean {
  const asksForJobs =
    question.has(
      "open",
      "pending",
      "inProgress",
      "done",
      "urgent",
      "raised",
      "status",
      "dearest",
      "cheapest",
    ) ||
    question.otherWords.length > 0 ||
    (question.hasBound && !question.has("property", "city", "byMonth"));
  return (
    !asksForJobs &&
    (question.has("expense", "cost", "paid", "pay") ||
      question.weighs ||
      (question.hasPeriod && !question.counts))
  );
}

export const books: Subject = async (question, scope, sources) => {
  const isAboutMoney = question.has("repair")
    ? asksRepairCost(question)
    : question.has(
        "income",
        "expense",
        "net",
        "received",
        ...namedCategories,
      ) ||
      (question.has("rent", "gets", "cost") && question.hasPeriod) ||
      (question.has("gets", "cost") && question.has("past"));
  if (!isAboutMoney) return null;
  if (scope.isTenant)
    throw new Declined(
      "Only the owner and the manager can see a property's books.",
    );
  if (scope.namesTenant)
    throw new Declined(
      "The books are kept by property. Ask what that tenant has paid, or name the property.",
    );

  const { name, includes, isNet } = measureOf(question);
  const isDated =
    !isNet && (question.take("when") || question.has("latest", "earliest"));
  question.take("past");
  const ranksMonths = question.has("byMonth") && question.has("most", "least");
  const period =
    question.takePeriod("past") ??
    (isDated || ranksMonths ? ALL_TIME : thisYear());
  if (period.from > today())
    throw new Declined("That period has not begun, and I do not forecast.");

  // "My biggest expense" is a kind of expense, unless the question asks for a property.
  const asksKind =
    name === "Expenses" &&
    question.has("most", "largest", "least", "smallest") &&
    !question.has("property", "city");
  let groupBy: Grouping | undefined = isDated ? undefined : "property";
  if (question.take("byMonth")) groupBy = "month";
  else if (question.take("category") || asksKind) groupBy = "category";
  // The bound could be on each line, on each property or on the total.
  if (
    question.hasBound &&
    groupBy === "property" &&
    !question.has("property", "city")
  )
    throw new Declined(
      "Ask which properties or months come to that amount, or ask for the total.",
    );
  if (question.has("average"))
    throw new Declined(
      "I can total the books for a period, but not average them.",
    );

  const lines = (await sources.ledger(period)).filter(
    (line) => scope.covers(line.property_id) && includes(line),
  );
  const sum = (income: boolean): string =>
    rupees(
      sumOf(
        lines.filter((line) => line.is_income === income),
        (line) => line.amount,
      ),
    );
  return {
    subject: `${name} ${period.label}`,
    unit: "rupees",
    groupBy,
    rows: lines.map((line) => ({
      name: line.property_name,
      to: `/financial?property=${line.property_id}&year=${String(financialYearOf(line.entered_on))}`,
      propertyId: line.property_id,
      amount: isNet && !line.is_income ? -line.amount : line.amount,
      day: line.entered_on,
      detail: `${rupees(line.amount)} on ${formatDay(line.entered_on)}`,
      category: ledgerCategories[line.category],
    })),
    none: `${name} ${period.label}: ₹0.`,
    some: (total) =>
      isNet
        ? `Income was ${sum(true)} and expenses ${sum(false)} ${period.label}, leaving ${rupees(total)}.`
        : `${name} ${period.label}: ${rupees(total)}.`,
  };
};
