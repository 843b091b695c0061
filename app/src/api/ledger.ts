import type { Period } from "@/lib/dates";
import { fetchAll, type ViewRow } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

/** A negative amount takes back an earlier line of its category. */
export type LedgerLine = ViewRow<"ledger", "note">;
export type LedgerFilter = { period: Period; propertyId?: string };

export function ledgerQuery(
  { period, propertyId }: LedgerFilter,
  count?: "exact",
) {
  const query = supabase
    .from("ledger")
    .select("*", { count })
    .gte("entered_on", period.from)
    .lte("entered_on", period.to);
  if (propertyId) query.eq("property_id", propertyId);
  return query.order("entered_on", { ascending: false }).order("id");
}

export async function fetchLedger(filter: LedgerFilter): Promise<LedgerLine[]> {
  return (await fetchAll((from, to) =>
    ledgerQuery(filter).range(from, to),
  )) as LedgerLine[];
}
