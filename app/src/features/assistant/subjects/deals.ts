/** Questions about the pipeline. */
import { commissionOf, isOpen } from "@/api/deals";
import { dealKinds, dealStages, keysOf } from "@/config/labels";
import { formatDay } from "@/lib/dates";
import { rupees } from "@/lib/money";
import { count, joinParts } from "@/lib/wording";
import { ALL_TIME } from "../parse/period";
import { Declined } from "../parse/question";
import { byTitle, periodAhead, within, type Subject } from "./subject";

export const deals: Subject = (question, scope) => {
  const clients = question.names
    .filter(({ kind }) => kind === "client")
    .map(({ label }) => label);
  if (
    !question.has("deal", "commission", "lead", "site_visit", "negotiation") &&
    clients.length === 0
  )
    return null;
  // A deal need not be about one of the user's own properties, so a place or a type would miss some.
  if (scope.labels.length > 0 && (!scope.isSpecific || scope.namesTenant))
    throw new Declined(
      "I can narrow deals by client, or by one of your properties.",
    );
  question.takeNames("client");
  question.understood.push(...clients);
  question.take("deal", "value", "status", "when");
  if (question.has("city")) throw new Declined("Deals have no city.");

  const isCommission = question.take("commission");
  const earned = isCommission && question.take("income", "received");
  const stages = keysOf(dealStages).filter((stage) => question.take(stage));
  if (stages.length > 1) question.take("and");
  const closed =
    question.take("done") || (question.has("past") && question.take("closing"));
  const ahead =
    question.take("open", "active", "pending", "inProgress", "closing") ||
    question.has("future", "soon", "next");
  if (
    stages.length === 0 &&
    !ahead &&
    (closed ||
      earned ||
      (isCommission &&
        clients.length === 0 &&
        !scope.isSpecific &&
        !question.mentions("pipeline")))
  )
    stages.push("won");
  const onlyOpen =
    stages.length === 0 && (ahead || question.mentions("pipeline"));
  if (isCommission) question.take("gets");
  if (!onlyOpen) question.take("past");
  const kind =
    question.takeOne("sale", "letting") ??
    (question.take("bought") ? "purchase" : undefined);
  question.takeToDate();
  const asked = onlyOpen ? periodAhead(question) : question.takePeriod("past");
  const period = asked === ALL_TIME ? undefined : asked;

  const which = joinParts(
    [
      onlyOpen
        ? "open"
        : stages.length > 0
          ? `at the stage ${stages.map((stage) => dealStages[stage]).join(" or ")}`
          : "recorded",
      period && `with a closing date ${period.label}`,
    ],
    ", ",
  );
  const found = byTitle(question, scope.deals).filter(
    (deal) =>
      (onlyOpen
        ? isOpen(deal)
        : stages.length === 0 || stages.includes(deal.stage)) &&
      (!kind || deal.kind === kind) &&
      (clients.length === 0 || clients.includes(deal.client_name)) &&
      within(deal.expected_on, period),
  );
  const stillOpen =
    !onlyOpen &&
    stages.length === 0 &&
    !question.hasBound &&
    `${String(found.filter(isOpen).length)} still open`;
  return {
    subject: `${isCommission ? "Commission on deals" : "Deals"} ${which}${kind ? `, of the kind ${dealKinds[kind]}` : ""}`,
    unit: "rupees",
    rows: found.map((deal) => {
      const amount = isCommission ? commissionOf(deal) : deal.value;
      return {
        name: `${deal.title}, ${deal.client_name}`,
        to: "/deals",
        propertyId: deal.property_id,
        amount,
        day: deal.expected_on ?? undefined,
        detail: joinParts(
          [
            rupees(amount),
            dealStages[deal.stage],
            deal.expected_on && `closing ${formatDay(deal.expected_on)}`,
          ],
          ", ",
        ),
      };
    }),
    none: `No deal is ${which}.`,
    some: (total, rows) =>
      joinParts(
        [
          `${count(rows.length, "deal is", "deals are")} ${which}`,
          `${isCommission ? "with commission of" : "worth"} ${rupees(total)}`,
          stillOpen,
        ],
        ", ",
      ) + ".",
  };
};

export const enquiries: Subject = async (question, scope, sources) => {
  if (!question.take("enquiry")) return null;
  question.take("fresh", "pending", "open", "who", "listed");
  return {
    subject: "Enquiries not yet handled",
    rows: (await sources.newEnquiries())
      .filter(({ property_id }) => scope.covers(property_id))
      .map(({ name, property_id }) => ({
        name,
        to: "/deal-management",
        propertyId: property_id,
        detail: scope.properties.find(({ id }) => id === property_id)?.name,
      })),
    none: "No enquiry is waiting.",
    some: (_, rows) =>
      `${count(rows.length, "enquiry is", "enquiries are")} waiting.`,
  };
};
