/**
 * Writes to one row. Each can be sent again after a lost reply, and none
 * overwrites what its user has not seen.
 */
import type { Attempt } from "@/lib/attempt";
import type { TablesInsert, TablesUpdate } from "@/lib/database.types";
import { check, unwrap } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

type Versioned =
  | "profiles"
  | "properties"
  | "leases"
  | "maintenance_requests"
  | "ledger_entries"
  | "deals"
  | "documents"
  | "duties";
type Creatable =
  | Exclude<Versioned, "profiles">
  | "rent_payments"
  | "tenancy_charges"
  | "deposit_entries";
type Deletable = Exclude<Versioned, "profiles"> | "letting_rules";
type Values = Record<string, unknown>;

const REFUSED = { error: { code: "42501", message: "" } };
const SAVED_EARLIER =
  "Your first try was saved after all, without your later changes. Close this form and correct the saved record.";
const STALE =
  "This was changed elsewhere after you opened the form, so nothing was saved. Open it again to see the change.";

function differing(values: Values, from: Values): string[] {
  return Object.keys(values).filter(
    (key) => JSON.stringify(values[key]) !== JSON.stringify(from[key]),
  );
}

/** Whether a failed save's row is there all the same, from this try or an earlier one. */
export async function wasSaved(
  table: Creatable,
  id: string,
  values: Values,
): Promise<boolean> {
  const { data } = await supabase
    .from(table)
    .select()
    .eq("id", id)
    .maybeSingle()
    .retry(false);
  if (data && differing(values, data).length > 0)
    throw new Error(SAVED_EARLIER);
  return data !== null;
}

/** Returns the new row's id. */
export async function createRecord<Table extends Creatable>(
  table: Table,
  values: TablesInsert<Table>,
  { id }: Pick<Attempt, "id">,
): Promise<string> {
  // supabase-js cannot resolve its types for a table that is a type parameter.
  const name: Creatable = table;
  const row: TablesInsert<Creatable> = values;
  const result = await supabase.from(name).insert({ ...row, id });
  if (result.error && !(await wasSaved(name, id, row))) check(result);
  return id;
}

/** Saves the fields that the user changed, unless someone else has changed one of them since the form opened. */
export async function editRecord<Table extends Versioned>(
  table: Table,
  id: string,
  values: TablesUpdate<Table>,
  { opened }: Attempt,
): Promise<void> {
  const name: Versioned = table;
  const typed: Values = values;
  const changes = Object.fromEntries(
    differing(typed, opened).map((key) => [key, typed[key]]),
  );
  for (let missed: number | undefined; ;) {
    const current = unwrap(
      await supabase.from(name).select().eq("id", id).single(),
    );
    const pending = differing(changes, current);
    if (pending.length === 0) return;
    if (differing(current, opened).some((key) => pending.includes(key)))
      throw new Error(STALE);
    // A miss on a version that has not moved was row security's refusal.
    if (current.version === missed) check(REFUSED);
    const saved = unwrap(
      await supabase
        .from(name)
        .update(changes as TablesUpdate<Versioned>)
        .eq("id", id)
        .eq("version", current.version)
        .select("id"),
    );
    if (saved.length > 0) return;
    missed = current.version;
  }
}

/** For a control that sets one thing. Row security makes a refusal look like success, so this asks for the row back. */
export async function updateRecord<
  Table extends Versioned | "enquiries" | "tenancies",
>(table: Table, id: string, changes: TablesUpdate<Table>): Promise<void> {
  const name: Versioned | "enquiries" | "tenancies" = table;
  const values: TablesUpdate<typeof name> = changes;
  check(
    await supabase.from(name).update(values).eq("id", id).select("id").single(),
  );
}

/** A row that has gone already counts as deleted. */
export async function deleteRecord(
  table: Deletable,
  id: string,
): Promise<void> {
  const deleted = unwrap(
    await supabase.from(table).delete().eq("id", id).select("id"),
  );
  if (deleted.length > 0) return;
  const left = unwrap(await supabase.from(table).select("id").eq("id", id));
  if (left.length > 0) check(REFUSED);
}
