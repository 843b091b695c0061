/** Indian letting law as dated rates and thresholds. Every result is an estimate. */
import type { Tenancy } from "@/api/tenancies";
import type { Enums, Tables } from "./database.types";

export type Rule = Tables<"letting_rules">;
export type RuleValues = (key: Enums<"rule_key">) => number;

/**
 * The figures in force on a day: the user's latest row, else the latest default.
 * A day before every default takes the earliest one.
 */
export function rulesOn(rules: Rule[], day: string): RuleValues {
  return (key) => {
    const rows = rules
      .filter((rule) => rule.key === key)
      .toSorted((a, b) => a.effective_from.localeCompare(b.effective_from));
    const begun = rows.filter((rule) => rule.effective_from <= day);
    const rule =
      begun.findLast((row) => row.owner_id !== null) ??
      begun.at(-1) ??
      rows.find((row) => row.owner_id === null);
    return rule?.value ?? 0;
  };
}

/** The percentage of rent that the tenant must deduct as tax. */
export function tdsPercent(
  tenancy: Pick<
    Tenancy,
    "monthly_rent" | "tenant_kind" | "landlord_is_non_resident"
  >,
  rule: RuleValues,
): number {
  if (tenancy.landlord_is_non_resident) return rule("tds_non_resident_percent");
  if (tenancy.monthly_rent <= rule("tds_monthly_rent")) return 0;
  return rule(
    tenancy.tenant_kind === "business"
      ? "tds_business_percent"
      : "tds_individual_percent",
  );
}

/** The largest deposit that the Model Tenancy Act allows, where a state has adopted it. */
export function depositCap(
  tenancy: Pick<Tenancy, "monthly_rent" | "property_type">,
  rule: RuleValues,
): number {
  const isHome = ["apartment", "villa", "independent_house"].includes(
    tenancy.property_type,
  );
  return (
    tenancy.monthly_rent *
    rule(isHome ? "deposit_home_months" : "deposit_commercial_months")
  );
}

/** The tax on an amount of rent, to the rupee. */
export function tdsOn(rent: number, percent: number): number {
  return Math.round((rent * percent) / 100);
}
