/** Returns and tax for a set of properties over one April-to-March year. */
import type { PropertyTotals } from "@/api/cash-flow";
import type { Property } from "@/api/properties";
import type { RuleValues } from "@/lib/letting-rules";
import { ratio, sumOf } from "@/lib/money";
import { valueOf } from "@/lib/portfolio";
import type { DailyFlow } from "./api/daily-cash-flow";
import type { YearCost } from "./api/years";
import { xirr } from "./xirr";

export function belongingTo<Row extends { property_id: string }>(
  properties: Property[],
  rows: Row[],
): Row[] {
  const ids = new Set(properties.map(({ id }) => id));
  return rows.filter((row) => ids.has(row.property_id));
}

/** Yields are on the year's books, over the properties held that year whose cost is known. */
export function yearOf(costs: YearCost[], all: PropertyTotals[]) {
  const known = new Set(
    costs.filter(({ cost }) => cost > 0).map((row) => row.property_id),
  );
  const costed = all.filter((row) => known.has(row.property_id));
  const cost = sumOf(costs, (row) => row.cost);
  return {
    income: sumOf(all, (row) => row.income),
    expenses: sumOf(all, (row) => row.expenses),
    grossYield: ratio(
      sumOf(costed, (row) => row.rent),
      cost,
    ),
    netYield: ratio(
      sumOf(costed, (row) => row.rent - row.expenses),
      cost,
    ),
  };
}

/** Why a property has no XIRR, or null if it has what one needs. */
export function whyNoReturn(
  { cost, purchased_on }: Property,
  today: string,
): string | null {
  if (purchased_on === null)
    return cost > 0 ? "no purchase date" : "no purchase date or price";
  if (cost === 0) return "no purchase price";
  return purchased_on < today ? null : "not yet held for a day";
}

/** XIRR from purchase to today, as if each property were sold today at its current value. */
export function returnSincePurchase(
  properties: Property[],
  flows: DailyFlow[],
  today: string,
): number | null {
  const bought = properties.filter(
    (property) => whyNoReturn(property, today) === null,
  );
  return xirr([
    ...bought.map((property) => ({
      day: property.purchased_on ?? today,
      amount: -property.cost,
    })),
    ...belongingTo(bought, flows).map((flow) => ({
      day: flow.entered_on,
      amount: flow.net,
    })),
    ...bought.map((property) => ({ day: today, amount: valueOf(property) })),
  ]);
}

/** House-property income: rent, less municipal tax, less the standard deduction, less loan interest. */
export function estimateTax(totals: PropertyTotals[], rule: RuleValues) {
  // Municipal tax can bring a property's annual value down to nothing, but not below.
  const municipalTax = sumOf(totals, (row) =>
    Math.min(row.property_tax, row.rent),
  );
  const rent = sumOf(totals, (row) => row.rent);
  const deduction = Math.round(
    ((rent - municipalTax) * rule("standard_deduction_percent")) / 100,
  );
  const interest = sumOf(totals, (row) => row.loan_interest);
  const income = Math.round(rent - municipalTax - deduction - interest);
  const tax = Math.round(
    (Math.max(income, 0) * rule("income_tax_percent")) / 100,
  );
  const deducted = sumOf(totals, (row) => row.tax_deducted);
  return {
    rent,
    municipalTax,
    deduction,
    interest,
    income,
    tax,
    deducted,
    balance: tax - deducted,
  };
}
