import { check } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

type Deletable =
  | "properties"
  | "leases"
  | "rent_payments"
  | "ledger_entries"
  | "maintenance_requests"
  | "deals"
  | "documents"
  | "duties"
  | "letting_rules";

/** Row security makes a refused delete look like success, so this asks for the row back. */
export async function deleteRecord(
  table: Deletable,
  id: string,
): Promise<void> {
  check(await supabase.from(table).delete().eq("id", id).select("id").single());
}
