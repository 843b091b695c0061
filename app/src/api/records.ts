/** Writes to one row. Row security makes a refused one look like success, so each asks for the row back. */
import type { TablesUpdate } from "@/lib/database.types";
import { check } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

type Editable =
  | "profiles"
  | "properties"
  | "leases"
  | "maintenance_requests"
  | "deals"
  | "duties"
  | "enquiries";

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

export async function updateRecord<Table extends Editable>(
  table: Table,
  id: string,
  changes: TablesUpdate<Table>,
): Promise<void> {
  // supabase-js cannot resolve its types for a table that is a type parameter.
  const name: Editable = table;
  const values: TablesUpdate<Editable> = changes;
  check(
    await supabase.from(name).update(values).eq("id", id).select("id").single(),
  );
}

export async function deleteRecord(
  table: Deletable,
  id: string,
): Promise<void> {
  check(await supabase.from(table).delete().eq("id", id).select("id").single());
}
