import type { Tables } from "@/lib/database.types";
import type { Period } from "@/lib/dates";
import { fetchAll } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export type Receipt = Tables<"receipts">;

/** The receipts, cancelled ones included, for what was paid in a period. Oldest first. */
export function fetchReceipts(period: Period): Promise<Receipt[]> {
  return fetchAll((from, to) =>
    supabase
      .from("receipts")
      .select()
      .gte("paid_on", period.from)
      .lte("paid_on", period.to)
      .order("paid_on")
      .order("number")
      .order("id")
      .range(from, to),
  );
}
