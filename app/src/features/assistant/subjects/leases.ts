/** Questions about leases: their dates, rents and parties. */
import type { Tenancy } from "@/api/tenancies";
import { formatDay, formatPeriod } from "@/lib/dates";
import { rupees } from "@/lib/money";
import { count, joinParts } from "@/lib/wording";
import { periodAhead, within, type Subject } from "./subject";
import { rowOf, running, tenanciesOf } from "./tenancies";

export const leaseDates: Subject = (question, scope) => {
  const starts = question.has("starts");
  if (!starts && !question.has("ends", "ended")) return null;
  const hasEnded = !starts && question.has("ended", "past");
  const period =
    starts && !question.has("future", "soon")
      ? question.takePeriod("past")
      : periodAhead(question);
  question.take(
    ...(starts
      ? (["starts", "lives"] as const)
      : (["ends", "ended", "due"] as const)),
    "past",
    "when",
    "active",
  );
  const dayOf = (tenancy: Tenancy): string =>
    starts ? tenancy.starts_on : tenancy.ends_on;
  const verb = starts ? "first began" : hasEnded ? "ended" : "end";
  const tenancies = tenanciesOf(question, scope)
    .filter((tenancy) => within(dayOf(tenancy), period))
    .filter(({ status }) =>
      hasEnded
        ? status === "ended"
        : !!period || scope.namesTenant || status !== "ended",
    );
  return {
    subject: joinParts(
      [
        starts
          ? "When leases first began, before any renewal"
          : `Leases that ${verb}, renewals included`,
        period?.label,
      ],
      ", ",
    ),
    rows: tenancies
      .map((tenancy) =>
        rowOf(question, tenancy, {
          day: dayOf(tenancy),
          detail: formatDay(dayOf(tenancy)),
        }),
      )
      .sort((a, b) => (a.day ?? "").localeCompare(b.day ?? "")),
    none:
      joinParts(
        [`No lease ${verb === "end" ? "ends" : verb}`, period?.label],
        " ",
      ) + ".",
    some: (_, rows) =>
      joinParts(
        [
          count(
            rows.length,
            `lease ${verb === "end" ? "ends" : verb}`,
            `leases ${verb}`,
          ),
          period?.label ?? "as follows",
        ],
        " ",
      ) + ".",
  };
};

export const rents: Subject = (question, scope) => {
  const isRate =
    question.has("rent", "pay") ||
    (question.has("income", "gets", "received") && question.has("monthly"));
  if (!isRate || question.has("past", "paid") || question.hasPeriod)
    return null;
  if (question.askerPays && !scope.isTenant) return null;
  if (question.has("income", "received") && !question.has("monthly", "yearly"))
    return null;
  // "Who rents it?" is about the tenant, and "the rent" about the amount: the rows give both.
  question.take("rent", "pay", "gets", "income", "received", "occupied");
  // "What will the rent be?" is about a rise or a renewal, which today's rates leave out.
  const isOneLease = scope.isSpecific || scope.isTenant;
  if (!(isOneLease && question.mentions("will", "going to")))
    question.take("future");
  const months = question.takeOne("monthly", "yearly") === "yearly" ? 12 : 1;

  const each = months === 1 ? "a month" : "a year";
  return {
    subject: `Rent ${each} on running leases, at today's rates`,
    unit: "rupees",
    rows: running(question, scope).map((tenancy) =>
      rowOf(question, tenancy, { amount: months * tenancy.monthly_rent }),
    ),
    none: "No lease is running.",
    some: (total, rows) =>
      `Rent is ${rupees(total)} ${each} on ${count(rows.length, "running lease")}.`,
  };
};

export const parties: Subject = (question, scope) => {
  if (question.take("landlord")) {
    return {
      subject: "The landlord",
      rows: running(question, scope).map((tenancy) =>
        rowOf(question, tenancy, {
          name: tenancy.property_name,
          detail: tenancy.landlord_name,
        }),
      ),
      none: "No lease is running.",
      some: () => "The landlord is as follows.",
    };
  }
  if (
    !question.has("tenant", "lease", "lives", "contact", "who") &&
    !scope.namesTenant &&
    !scope.isTenant
  )
    return null;
  const wantsContact = !scope.isTenant && question.take("contact");
  const wantsAddress = question.take("where");
  question.take("lives", "occupied");
  return {
    subject: "Running leases",
    rows: running(question, scope).map((tenancy) => ({
      ...rowOf(question, tenancy, {}),
      name: tenancy.tenant_name,
      detail: wantsContact
        ? joinParts(
            [
              tenancy.tenant_phone ?? "no phone number",
              tenancy.tenant_email ?? "no email",
            ],
            ", ",
          )
        : joinParts(
            [
              tenancy.property_name,
              wantsAddress
                ? tenancy.property_address
                : formatPeriod(tenancy.starts_on, tenancy.ends_on),
            ],
            ", ",
          ),
    })),
    none: "No lease is running.",
    some: (_, rows) =>
      `${count(rows.length, "tenant has", "tenants have")} a running lease.`,
  };
};
