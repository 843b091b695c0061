/** Questions about what tenants owe, have paid and have on deposit. */
import type { Tenancy } from "@/api/tenancies";
import { keysOf, paymentMethods } from "@/config/labels";
import { addDays, addMonths, formatDay, today } from "@/lib/dates";
import { rupees, sumOf } from "@/lib/money";
import { count, joinParts } from "@/lib/wording";
import { ALL_TIME, thisMonth, thisYear } from "../parse/period";
import { Declined, type Question } from "../parse/question";
import type { Subject } from "./subject";
import { rowOf, running, tenanciesOf } from "./tenancies";

/** "This month" asks how things stand now. Any other period would need the books as they were. */
function takePresent(question: Question): void {
  const period = question.peekPeriod("past");
  if (
    period === ALL_TIME ||
    period?.label === thisMonth().label ||
    (period?.from === today() && period.to === today())
  )
    question.takePeriod("past");
}

function standingOf(tenancies: Tenancy[]): string {
  const owed = sumOf(tenancies, (tenancy) => tenancy.arrears);
  return `${owed > 0 ? rupees(owed) : "Nothing"} is overdue today.`;
}

export const deposits: Subject = (question, scope) => {
  if (!question.take("deposit")) return null;
  question.take("own", "paid", "pay", "received", "past", "refundable");
  question.takeToDate();
  return {
    subject: "Deposits held today",
    unit: "rupees",
    rows: tenanciesOf(question, scope)
      .filter(({ deposit_held }) => deposit_held > 0)
      .map((tenancy) =>
        rowOf(question, tenancy, { amount: tenancy.deposit_held }),
      ),
    none: "No deposit is held.",
    some: (total, rows) =>
      `${rupees(total)} is held in deposits, on ${count(rows.length, "lease")}.`,
  };
};

export const credits: Subject = (question, scope) => {
  if (!question.take("credit")) return null;
  question.take("rent", "paid");
  return {
    subject: "Paid beyond what is due, today",
    unit: "rupees",
    rows: tenanciesOf(question, scope)
      .filter(({ credit }) => credit > 0)
      .map((tenancy) => rowOf(question, tenancy, { amount: tenancy.credit })),
    none: "Nobody is in credit.",
    some: (total, rows) =>
      `${rupees(total)} is in credit on ${count(rows.length, "lease")}.`,
  };
};

export const duesIn: Subject = async (question, scope, sources) => {
  const period = question.peekPeriod(question.has("past") ? "past" : "future");
  if (
    !period ||
    period === ALL_TIME ||
    !question.has("due") ||
    !question.has("rent") ||
    question.has("owes", "overdue", "pending", "not", "ends")
  )
    return null;
  question.takePeriod("future");
  question.take("due", "rent", "past", "future", "when");
  const tenancies = tenanciesOf(question, scope);
  const dues = await Promise.all(
    tenancies.map(({ id }) => sources.dues(id, period)),
  );
  const rows = tenancies.flatMap((tenancy, index) =>
    (dues[index] ?? []).map(({ amount, due_on, outstanding }) => ({
      ...rowOf(question, tenancy, {
        amount,
        day: due_on,
        detail: `${rupees(amount)} on ${formatDay(due_on)}`,
      }),
      outstanding,
    })),
  );
  return {
    subject: `Rent and charges falling due ${period.label}`,
    unit: "rupees",
    rows,
    none: `Nothing falls due ${period.label}. ${standingOf(tenancies)}`,
    some: (total, shown) =>
      `${rupees(total)} falls due ${period.label}, and ${rupees(
        sumOf(
          rows.filter((row) => shown.includes(row)),
          (row) => row.outstanding,
        ),
      )} of it is unpaid.`,
  };
};

export const nextDues: Subject = async (question, scope, sources) => {
  if (
    !(
      question.has("when", "next") &&
      question.has("due", "pay", "next") &&
      question.has("rent", "paid", "pay")
    ) ||
    question.has("past", "ends")
  )
    return null;
  question.take("when", "next", "due", "pay", "paid", "rent", "future");
  const tenancies = tenanciesOf(question, scope).filter(
    ({ status }) => status !== "ended",
  );
  if (!scope.isSpecific && !scope.isTenant)
    throw new Declined(
      "Name the tenant or the property, and I can say when its rent is next due.",
    );
  const ahead = { from: addDays(today(), 1), to: addMonths(today(), 24) };
  const dues = await Promise.all(
    tenancies.map(({ id }) => sources.dues(id, ahead)),
  );
  return {
    subject: "The next rent to fall due",
    rows: tenancies.flatMap((tenancy, index) => {
      const due = dues[index]?.[0];
      const owed =
        tenancy.arrears > 0 && `${rupees(tenancy.arrears)} is overdue already`;
      return due
        ? [
            rowOf(question, tenancy, {
              detail: joinParts(
                [`${rupees(due.amount)} on ${formatDay(due.due_on)}`, owed],
                ", and ",
              ),
            }),
          ]
        : [];
    }),
    none: "No more rent falls due under the present terms.",
    some: () => "Rent next falls due as follows.",
  };
};

export const arrears: Subject = (question, scope) => {
  const unpaid = question.takeNegated("paid", "pay", "paidUp", "received");
  if (
    !unpaid &&
    (question.has("paidUp") ||
      (!scope.isSpecific &&
        !scope.isTenant &&
        question.takeNegated("owes", "overdue")))
  ) {
    question.take("paidUp", "rent", "owes", "paid");
    takePresent(question);
    const tenancies = running(question, scope);
    const late = tenancies.filter((tenancy) => tenancy.arrears > 0);
    const owed = `${rupees(sumOf(late, (tenancy) => tenancy.arrears))} is overdue on ${count(late.length, "lease")}.`;
    return {
      subject: "Running leases with nothing overdue today",
      rows: tenancies
        .filter((tenancy) => tenancy.arrears === 0)
        .map((tenancy) => rowOf(question, tenancy, {})),
      none: `None is paid up: ${owed}`,
      some: (_, rows) =>
        joinParts(
          [
            `Paid up: ${String(rows.length)} of ${count(tenancies.length, "running lease")}.`,
            late.length > 0 && owed,
          ],
          " ",
        ),
    };
  }
  const isAboutRent =
    question.has("rent", "paid", "pay", "tenant", "who") ||
    scope.namesTenant ||
    scope.isTenant;
  if (
    !unpaid &&
    !question.has("owes", "overdue") &&
    !(question.has("pending") || (question.has("due") && isAboutRent))
  )
    return null;
  if (question.askerPays && !scope.isTenant)
    throw new Declined("I know what tenants owe you, but not what you owe.");
  // "Paid late" is about the past, and what is "due this month" may have been paid.
  if (
    !unpaid &&
    question.has("overdue") &&
    question.has("paid", "pay") &&
    !question.has("rent", "who")
  )
    question.take("paid");
  else if (!unpaid && question.has("overdue") && question.has("paid", "pay"))
    throw new Declined(
      "I know who is overdue today, but not who has paid late.",
    );
  if (unpaid || !question.has("due")) takePresent(question);
  if (question.has("pending", "due", "owes"))
    question.take("paid", "pay", "received");
  if (unpaid) question.take("past");
  question.take("owes", "overdue", "pending", "due", "rent");
  return {
    subject: "Rent overdue today",
    unit: "rupees",
    rows: tenanciesOf(question, scope)
      .filter((tenancy) => tenancy.arrears > 0)
      .map((tenancy) => rowOf(question, tenancy, { amount: tenancy.arrears })),
    none: "No rent is overdue.",
    some: (total, rows) =>
      `${rupees(total)} is overdue on ${count(rows.length, "lease")}.`,
  };
};

/** What tenants have paid, from the receipts. The portfolio's rent as a whole comes from the ledger. */
export const payments: Subject = async (question, scope, sources) => {
  const isPast =
    question.has("paid", "received") ||
    (question.has("pay", "gets", "income") &&
      (question.has("past") || question.hasPeriod));
  const isByTenant =
    scope.namesTenant ||
    scope.isTenant ||
    question.has("tenant", "who", "latest", "when", ...keysOf(paymentMethods));
  const isTax = question.has("tds");
  if (
    !(
      isTax ||
      (isPast &&
        (isByTenant || (question.has("paid") && !question.has("rent"))))
    ) ||
    question.has(
      "bought",
      "expense",
      "property_tax",
      "society_charges",
      "insurance",
      "loan_interest",
      "brokerage",
      "repair",
      "stampDuty",
    )
  )
    return null;
  if (!isTax && !isByTenant && !question.has("received") && !question.hasPeriod)
    return null;
  if (question.askerPays && !scope.isTenant)
    throw new Declined("For what you have paid out, ask about expenses.");
  const method = question.takeOne(...keysOf(paymentMethods));
  if (method) question.understood.push(paymentMethods[method]);
  question.take(
    "paid",
    "received",
    "pay",
    "gets",
    "income",
    "past",
    "rent",
    "tds",
  );
  if (isTax) question.take("deducted");
  const isDated = question.take("when") || question.has("latest", "earliest");
  const period =
    question.takePeriod("past") ??
    (isDated || (!isTax && (scope.namesTenant || scope.isTenant))
      ? ALL_TIME
      : thisYear());
  if (period.from > today()) throw new Declined("That period has not begun.");
  const tenancies = tenanciesOf(question, scope);
  const rows = (
    await sources.receipts({
      ...period,
      to: period.to < today() ? period.to : today(),
    })
  ).flatMap((receipt) => {
    const tenancy = tenancies.find(({ id }) => id === receipt.tenancy_id);
    const amount = isTax ? receipt.tax_deducted : receipt.amount;
    return tenancy &&
      !receipt.cancelled_on &&
      amount > 0 &&
      (!method || receipt.method === method)
      ? [
          rowOf(question, tenancy, {
            amount,
            day: receipt.paid_on,
            detail: `${rupees(amount)} on ${formatDay(receipt.paid_on)}`,
          }),
        ]
      : [];
  });
  const standing = !isTax && standingOf(tenancies);
  return {
    subject: `${isTax ? "Tax deducted from payments" : "Payments"} dated ${period === ALL_TIME ? "at any time" : period.label}`,
    unit: "rupees",
    groupBy: question.take("byMonth")
      ? "month"
      : isDated || tenancies.length === 1
        ? undefined
        : "name",
    rows: rows.toReversed(),
    none: joinParts(
      [isTax ? "No tax was deducted." : "No payment was recorded.", standing],
      " ",
    ),
    some: (total, paid) =>
      joinParts(
        [
          // With no period, "has he paid?" asks first how things stand.
          period === ALL_TIME && standing,
          `${rupees(total)} was ${isTax ? "deducted" : "paid"}, in ${count(paid.length, "payment")} by ${count(new Set(paid.map(({ to }) => to)).size, "tenant")}.`,
          period !== ALL_TIME && standing,
        ],
        " ",
      ),
  };
};
