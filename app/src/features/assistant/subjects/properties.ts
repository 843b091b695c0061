/** Questions about the properties themselves. */
import type { Property } from "@/api/properties";
import { listingKinds } from "@/config/labels";
import { formatDay } from "@/lib/dates";
import { percent, rupees, sumOf } from "@/lib/money";
import { grossYield, valueOf } from "@/lib/portfolio";
import { count, joinParts, sizeOf } from "@/lib/wording";
import { propertyRow, type Listing } from "../listing";
import { Declined, type Question } from "../parse/question";
import type { Scope } from "../scope";
import { within, type Subject } from "./subject";

const some = (rows: unknown[]): string =>
  count(rows.length, "property", "properties");

/** Narrows to the let, the vacant or the listed, and says which. */
function chosen(
  question: Question,
  { properties }: Scope,
): { properties: Property[]; state?: string } {
  question.take("own");
  const keep = (state: string, test: (property: Property) => boolean) => {
    question.understood.push(state);
    return { properties: properties.filter(test), state };
  };
  const isLet = ({ tenant_name }: Property): boolean => tenant_name !== null;
  if (question.takeNegated("vacant")) return keep("let", isLet);
  if (
    question.takeNegated("occupied", "tenant", "lease") ||
    question.take("vacant")
  )
    return keep("vacant", (property) => !isLet(property));
  if (question.take("occupied")) return keep("let", isLet);
  const kind = question.takeOne("forSale", "forRent");
  if (question.take("listed", "asking") || kind) {
    const wanted = kind && (kind === "forSale" ? "sale" : "rent");
    return keep(wanted ? `listed for ${wanted}` : "listed", ({ listed_for }) =>
      wanted ? listed_for === wanted : listed_for !== null,
    );
  }
  return { properties };
}

/** A figure of each property. Those that lack it are left out, and counted. */
function figures(
  subject: string,
  properties: Property[],
  figure: (property: Property) => number | null,
): Listing {
  const rows = properties.flatMap((property) => {
    const amount = figure(property);
    return amount === null ? [] : [{ ...propertyRow(property), amount }];
  });
  const lacking = properties.length - rows.length;
  return {
    subject,
    unit: "rupees",
    rows,
    none: "That is not recorded for any such property.",
    some: (total, shown) =>
      joinParts(
        [
          `${subject}: ${rupees(total)}, for ${some(shown)}.`,
          lacking > 0 && `It is not recorded for ${String(lacking)} more.`,
        ],
        " ",
      ),
  };
}

export const yields: Subject = (question, scope) => {
  if (!question.take("yield")) return null;
  question.take("gets", "yearly", "share");
  const properties = chosen(question, scope).properties.filter(
    ({ cost }) => cost > 0,
  );
  // A portfolio's yield is already an average, weighted by cost.
  question.drop("average");
  const isRanked = question.has("least");
  return {
    subject: `Gross yield on today's rents${isRanked ? ", among those let" : ""}`,
    unit: "percent",
    rows: properties
      .filter(({ monthly_rent }) => !isRanked || monthly_rent > 0)
      .map((property) => ({
        ...propertyRow(property),
        amount: 100 * (grossYield([property]) ?? 0),
      })),
    none: "A yield needs a purchase price.",
    some: () => `Gross yield is ${percent(grossYield(properties))}.`,
  };
};

export const purchases: Subject = (question, scope) => {
  if (scope.isTenant) return null;
  const isPrice =
    question.has("cost") &&
    !question.has("asking", "expense", "repair") &&
    !question.hasPeriod;
  const paidFor =
    question.has("pay", "paid") &&
    question.has("past") &&
    !question.hasPeriod &&
    !question.has("rent", "who", "tenant", "when", "latest") &&
    scope.isSpecific &&
    !scope.namesTenant;
  if (
    !question.has("bought", "invested", "stampDuty", "gain") &&
    !(
      (isPrice || paidFor) &&
      !question.has(
        "property_tax",
        "society_charges",
        "insurance",
        "loan_interest",
        "brokerage",
        "repair",
        "tds",
      )
    )
  )
    return null;
  if (
    question.mentions("cost me", "costs me", "costing me") &&
    !question.has("past", "bought")
  )
    throw new Declined("Ask for the purchase price, or for the expenses.");
  question.take("past");
  question.takeToDate();
  const { properties } = chosen(question, scope);
  if (question.take("gain")) {
    question.take("value");
    return figures(
      "Value today less cost with stamp duty",
      properties,
      ({ cost, current_value }) =>
        cost > 0 && current_value !== null ? current_value - cost : null,
    );
  }
  if (question.take("stampDuty")) {
    question.take("paid", "pay", "expense", "cost");
    return figures("Stamp duty", properties, ({ stamp_duty }) => stamp_duty);
  }
  if (question.take("invested"))
    return figures(
      "Invested, stamp duty included",
      properties,
      ({ cost }) => cost || null,
    );

  const period = question.takePeriod("past");
  question.take("bought", "cost", "paid", "pay", "when");
  const bought = properties.filter(({ purchased_on }) =>
    within(purchased_on, period),
  );
  const listing = figures(
    joinParts(
      ["Purchase price", period && `of those bought ${period.label}`],
      " ",
    ),
    bought,
    ({ purchase_price }) => purchase_price,
  );
  return {
    ...listing,
    none: period ? `No purchase is recorded ${period.label}.` : listing.none,
    rows: listing.rows.map((row) => {
      const day =
        bought.find(({ id }) => id === row.propertyId)?.purchased_on ??
        undefined;
      return {
        ...row,
        day,
        detail: `${rupees(row.amount ?? 0)}, ${day ? `on ${formatDay(day)}` : "date not recorded"}`,
      };
    }),
  };
};

export const holdings: Subject = (question, scope) => {
  const isAsked =
    question.has(
      "value",
      "size",
      "occupancy",
      "vacant",
      "listed",
      "forSale",
      "forRent",
      "asking",
      "dearest",
      "cheapest",
    ) ||
    question.negates("occupied", "tenant", "lease") ||
    (question.has("occupied") && !question.has("rent", "who"));
  return isAsked ? anyProperties(question, scope) : null;
};

/** The last resort, for a question that names properties and no other subject. */
export function anyProperties(
  question: Question,
  scope: Scope,
): Listing | null {
  if (scope.isTenant) return null;
  const isListing = question.has("listed", "forSale", "forRent", "asking");
  const { properties, state } = chosen(question, scope);
  if (
    question.take("value") ||
    (!isListing && question.has("dearest", "cheapest"))
  )
    return figures(
      "Value today",
      properties,
      (property) => valueOf(property) || null,
    );

  if (question.take("size") || question.has("largest", "smallest")) {
    return {
      subject: "Size",
      unit: "sq ft",
      rows: properties.filter(sizeOf).map((property) => ({
        ...propertyRow(property),
        amount: property.area_sqft ?? 0,
        detail: sizeOf(property),
      })),
      none: "No size is recorded.",
      some: (total, rows) =>
        `${count(total, "sq ft", "sq ft")} and ${count(
          sumOf(properties, ({ bedrooms }) => bedrooms),
          "bedroom",
        )} in ${some(rows)}.`,
    };
  }

  const all = scope.properties;
  const occupied = all.filter(({ tenant_name }) => tenant_name !== null).length;
  const wantsRate =
    question.take("occupancy") ||
    ((state === "let" || state === "vacant") && question.take("share"));
  const wantsAddress = question.take("where");
  if (isListing) question.take("cost");
  if (question.has("most", "least") && !question.has("city")) return null;
  // "How much" wants some figure that a plain list does not give.
  if (question.weighs && !state && !wantsRate) return null;
  const detailOf = (property: Property): string => {
    if (wantsAddress)
      return joinParts(
        [property.address, property.locality, property.city],
        ", ",
      );
    if (isListing && property.listed_for)
      return `${listingKinds[property.listed_for]} at ${rupees(property.asking_price ?? 0)}`;
    return `${property.city}, ${property.tenant_name ? `let to ${property.tenant_name}` : "vacant"}`;
  };
  return {
    subject: wantsRate ? "Occupancy today" : "Properties today",
    rows: properties.map((property) => ({
      ...propertyRow(property),
      detail: detailOf(property),
    })),
    none: state
      ? `No property is ${state}, out of ${String(all.length)}.`
      : "There is no such property.",
    some: (_, rows) => {
      if (wantsRate)
        return `${percent(occupied / all.length, 1)} are let, ${String(occupied)} of ${String(all.length)}, and ${percent(1 - occupied / all.length, 1)} are vacant.`;
      return state
        ? `${count(rows.length, "property is", "properties are")} ${state}, out of ${String(all.length)}.`
        : `${some(rows)}.`;
    },
  };
}
