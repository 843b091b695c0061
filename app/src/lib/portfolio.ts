/** Figures about a whole portfolio, shared by the dashboard and the assistant. */
import type { Tenancy } from "@/api/tenancies";
import type { Property } from "@/api/properties";
import type { Tables } from "./database.types";
import { daysUntil } from "./dates";
import { ratio, sumOf } from "./money";

/** How far ahead a lease, paper or duty counts as coming up. */
export const NOTICE_DAYS = 60;

/** A property that was never valued counts at its purchase price. */
export function valueOf(property: Property): number {
  return property.current_value ?? property.purchase_price ?? 0;
}

/** A year's rent over cost, stamp duty included. Properties with no recorded cost are left out. */
export function grossYield(properties: Property[]): number | null {
  const costed = properties.filter((property) => property.cost > 0);
  return ratio(
    12 * sumOf(costed, (p) => p.monthly_rent),
    sumOf(costed, (p) => p.cost),
  );
}

export function summarise(properties: Property[]) {
  const occupied = properties.filter(
    (property) => property.tenant_name !== null,
  ).length;
  return {
    value: sumOf(properties, valueOf),
    invested: sumOf(properties, (property) => property.cost),
    monthlyRent: sumOf(properties, (property) => property.monthly_rent),
    grossYield: grossYield(properties),
    occupied,
    occupancy: ratio(occupied, properties.length),
  };
}

/** What an entry adds to the deposit held. */
export function depositChange({
  kind,
  amount,
}: Pick<Tables<"deposit_entries">, "kind" | "amount">): number {
  return kind === "received" ? amount : -amount;
}

export function inArrears(tenancies: Tenancy[]): Tenancy[] {
  return tenancies
    .filter((tenancy) => tenancy.arrears > 0)
    .toSorted((a, b) => b.arrears - a.arrears);
}

/** Running leases that end soon with no later one signed, the soonest first. */
export function expiring(tenancies: Tenancy[]): Tenancy[] {
  const relet = new Set(
    tenancies
      .filter((tenancy) => tenancy.status === "upcoming")
      .map((tenancy) => tenancy.property_id),
  );
  return tenancies
    .filter(
      (tenancy) =>
        tenancy.status === "active" &&
        daysUntil(tenancy.ends_on) <= NOTICE_DAYS &&
        !relet.has(tenancy.property_id),
    )
    .toSorted((a, b) => a.ends_on.localeCompare(b.ends_on));
}
