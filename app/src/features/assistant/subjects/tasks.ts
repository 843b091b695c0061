/** Questions about repairs, legal duties and documents. */
import { documentKinds, requestStatuses } from "@/config/labels";
import { dayInIndia, formatDay, today } from "@/lib/dates";
import { rupees } from "@/lib/money";
import { count, joinParts } from "@/lib/wording";
import { Declined } from "../parse/question";
import { asksRepairCost } from "./books";
import { byTitle, periodAhead, within, type Subject } from "./subject";

export const repairs: Subject = (question, scope) => {
  const byTopic =
    question.otherWords.length > 0 &&
    question.has("done", "status", "inProgress") &&
    !question.has("deal", "duty", "police", "registration");
  if (
    !(question.has("repair") || byTopic) ||
    (!byTopic && asksRepairCost(question) && !scope.isTenant)
  )
    return null;
  question.take("repair");
  const requests = byTitle(question, scope.requests);
  // Asked about one repair, the answer is its status, whichever was hoped for.
  const isOne = requests !== scope.requests;
  const waiting =
    question.takeNegated("done") || question.take("open", "pending", "active");
  const asked = waiting ? "waiting" : question.takeOne("inProgress", "done");
  const state = isOne ? undefined : asked;
  const urgent = question.take("urgent");
  const byCost =
    !scope.isTenant && question.take("cost", "expense", "dearest", "cheapest");
  const byRaising = question.take("raised") || state !== "done";
  const period = question.takePeriod("past");
  question.take("status", "past", "when");
  if (byCost && period && byRaising)
    throw new Declined(
      "Ask what repairs cost in that period, or which were resolved in it.",
    );

  // "Rohan's complaints" are the ones that he raised; "repairs at Rohan's flat" are anyone's.
  const byTenant =
    scope.namesTenant &&
    (question.has("raised") ||
      question.mentions("complaint", "complaints", "request", "requests"));
  if (scope.namesTenant)
    question.understood.push(
      byTenant
        ? "raised from the tenant's account"
        : "at that tenant's property",
    );

  const rows = requests
    .filter(
      ({ raised_by }) =>
        !byTenant ||
        scope.tenancies.some(
          ({ tenant_id }) => tenant_id && tenant_id === raised_by,
        ),
    )
    .filter(
      ({ status }) =>
        !state ||
        {
          waiting: status !== "resolved",
          inProgress: status === "in_progress",
          done: status === "resolved",
        }[state],
    )
    .filter(
      ({ priority, cost }) =>
        (!urgent || priority === "urgent") &&
        (!byCost || isOne || cost !== null),
    )
    .map((request) => {
      const raised = dayInIndia(request.created_at);
      const place = scope.properties.find(
        ({ id }) => id === request.property_id,
      )?.name;
      return {
        name: joinParts([request.title, place], ", "),
        to: "/maintenance",
        propertyId: request.property_id,
        amount: byCost ? (request.cost ?? 0) : undefined,
        day: byRaising ? raised : (request.resolved_on ?? raised),
        detail: joinParts(
          [
            `raised on ${formatDay(raised)}`,
            request.resolved_on
              ? `resolved on ${formatDay(request.resolved_on)}`
              : requestStatuses[request.status].toLowerCase(),
            byCost &&
              (request.cost === null
                ? "no cost recorded"
                : rupees(request.cost)),
          ],
          ", ",
        ),
      };
    })
    .filter(({ day }) => within(day, period));
  const which = joinParts(
    [
      state &&
        {
          waiting: "not yet resolved",
          inProgress: "in progress",
          done: "resolved",
        }[state],
      period && `${byRaising ? "raised " : ""}${period.label}`,
    ],
    " ",
  );
  const noun = urgent ? "urgent repair" : "repair";
  const unresolved = rows.filter(
    ({ detail }) => !detail.includes("resolved on"),
  ).length;
  return {
    subject: joinParts([urgent ? "Urgent repairs" : "Repairs", which], " "),
    unit: byCost ? "rupees" : undefined,
    rows,
    none: `No ${noun} is ${which || "recorded"}.`,
    some: (total, shown) =>
      joinParts(
        [
          `${count(shown.length, `${noun} is`, `${noun}s are`)} ${which || "recorded"}`,
          !state && !byCost && `${String(unresolved)} not yet resolved`,
          byCost && `costing ${rupees(total)}`,
        ],
        ", ",
      ) + ".",
  };
};

export const duties: Subject = (question, scope) => {
  const isAhead = question.has("due", "pending", "overdue", "soon", "next");
  const topic = isAhead
    ? (["property_tax", "insurance"] as const).find((tag) => question.has(tag))
    : undefined;
  const isTitled =
    isAhead &&
    question.otherWords.length > 0 &&
    !question.has("rent", "lease", "deal", "repair", "document");
  if (
    !question.has("duty", "police", "registration") &&
    (!(topic || isTitled) || question.has("ends", "policy"))
  )
    return null;
  if (scope.isTenant)
    throw new Declined(
      "Only the owner and the manager can see a property's duties.",
    );
  question.take("duty");
  const word = question.takeOne(
    "police",
    "registration",
    "property_tax",
    "insurance",
  );
  const pattern =
    word &&
    {
      police: /police/i,
      registration: /regist/i,
      property_tax: /property tax/i,
      insurance: /insurance/i,
    }[word];
  if (word)
    question.take(
      "tenant",
      "lease",
      "pay",
      ...(word === "police" || word === "registration"
        ? (["who"] as const)
        : []),
    );
  if (word) question.understood.push(word.replace("_", " "));
  const leases = scope.tenancies.flatMap(({ lease_ids }) => lease_ids);
  const titled = byTitle(question, scope.duties);
  if (titled !== scope.duties) question.take("certificate", "ends");
  const all = titled.filter(
    ({ title, lease_id }) =>
      (!pattern || pattern.test(title)) &&
      (!scope.namesTenant || leases.includes(lease_id ?? "")),
  );

  const done =
    !question.takeNegated("done", "registration") && question.take("done");
  const overdue = !done && question.take("overdue");
  if (!done) question.take("due", "pending", "open");
  else question.take("past");
  question.take("when", "status");
  const period = done ? question.takePeriod("past") : periodAhead(question);
  // Asked about one tenant's duty, the answer is how it stands, done or not.
  const either = !!word && scope.isSpecific && !period && !overdue && !isAhead;
  const which = either
    ? "recorded"
    : joinParts(
        [
          done ? "done" : overdue ? "overdue" : period ? "due" : "still to do",
          period?.label,
        ],
        " ",
      );
  const late = all.filter(
    ({ completed_on, due_on }) =>
      !completed_on && due_on < (period?.from ?? "") && due_on < today(),
  ).length;
  const besides =
    !done && !overdue && late > 0
      ? ` Besides, ${String(late)} ${late === 1 ? "is" : "are"} overdue.`
      : "";
  return {
    subject: `Legal duties ${which}`,
    rows: all
      .filter(
        ({ completed_on, due_on }) =>
          either ||
          (!!completed_on === done &&
            (!overdue || due_on < today()) &&
            within(completed_on ?? due_on, period)),
      )
      .map(({ title, properties, property_id, completed_on, due_on }) => ({
        name: `${title}, ${properties.name}`,
        to: "/legal-compliance",
        propertyId: property_id,
        day: completed_on ?? due_on,
        detail: completed_on
          ? `done on ${formatDay(completed_on)}`
          : `due on ${formatDay(due_on)}`,
      })),
    none: `No such duty is ${which}.${besides}`,
    some: (_, rows) =>
      `${count(rows.length, "legal duty is", "legal duties are")} ${which}.${besides}`,
  };
};

const namedKinds = [
  "sale_deed",
  "encumbrance_certificate",
  "occupancy_certificate",
  "khata_or_patta",
  "property_tax_receipt",
] as const;

export const documents: Subject = (question, scope) => {
  const isPolicy =
    question.has("policy") ||
    (question.has("insurance") && question.has("ends", "ended", "document"));
  if (!isPolicy && !question.has("document", "certificate", ...namedKinds))
    return null;
  if (scope.namesTenant)
    throw new Declined(
      "Documents are kept by property. Name the property instead.",
    );
  question.take("document");
  const kind = isPolicy
    ? "insurance_policy"
    : (question.takeOne(...namedKinds) ??
      (question.take("lease") ? "rent_agreement" : undefined));
  if (isPolicy) question.take("policy", "insurance");
  const certificates = question.take("certificate") && !kind;
  const expired = question.take("ended");
  const expiring = question.take("ends");
  if (expired) question.take("past");
  if (expired || expiring) question.take("when", "due");
  if (expired && expiring) question.take("and");
  const period = expired || expiring ? periodAhead(question) : undefined;
  const which = expiring
    ? period
      ? `expiring ${period.label}${expired ? ", or expired" : ""}`
      : "with an expiry date"
    : expired
      ? joinParts(["expired", period?.label], " ")
      : "on file";
  const hasLapsed = (day: string | null): boolean =>
    day !== null && day < today();
  return {
    subject: `${kind ? documentKinds[kind] : certificates ? "Certificates" : "Documents"} ${which}`,
    rows: byTitle(question, scope.documents)
      .filter(
        (document) =>
          (!kind || document.kind === kind) &&
          (!certificates ||
            /certificate/i.test(document.kind + document.title)),
      )
      .filter(({ expires_on }) => {
        if (expiring)
          return (
            (expires_on !== null && within(expires_on, period)) ||
            (expired && hasLapsed(expires_on))
          );
        return (
          !expired || (hasLapsed(expires_on) && within(expires_on, period))
        );
      })
      .map(({ title, properties, property_id, expires_on }) => ({
        name: joinParts([title, properties?.name], ", "),
        to: "/documents",
        propertyId: property_id,
        day: (expired || expiring) && expires_on ? expires_on : undefined,
        detail: expires_on
          ? `${hasLapsed(expires_on) ? "expired" : "expires"} on ${formatDay(expires_on)}`
          : undefined,
      })),
    none: `There is no such document ${which}.`,
    some: (_, rows) => `${count(rows.length, "document")} ${which}.`,
  };
};
