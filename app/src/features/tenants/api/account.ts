import { useQuery } from "@tanstack/react-query";
import { wasSaved } from "@/api/records";
import type { TenancyEntry } from "@/api/tenancies";
import type { Attempt } from "@/lib/attempt";
import type { Tables } from "@/lib/database.types";
import { addDays, today } from "@/lib/dates";
import { check, fetchAll, unwrap } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

/** Rent for a period, or with no period another charge, which has a note. */
export type Due = {
  due_key: string;
  due_on: string;
  period_ends_on: string | null;
  note: string | null;
  amount: number;
  outstanding: number;
};
export type Term = Tables<"leases"> & { rent_terms: Tables<"rent_terms">[] };
export type Payment = Pick<
  Tables<"rent_payments">,
  "amount" | "tax_deducted" | "paid_on" | "method" | "reference"
>;
export type Account = Awaited<ReturnType<typeof fetchAccount>>;

/** A due shows as early as the reminder about it is sent. */
const DAYS_AHEAD = 3;

async function fetchAccount(tenancy: string) {
  const [dues, receipts, entries, deposit, terms, reminders] =
    await Promise.all([
      fetchAll<Due>((from, to) =>
        supabase
          .rpc(
            "tenancy_dues",
            { tenancy, through: addDays(today(), DAYS_AHEAD) },
            { get: true },
          )
          .order("due_on")
          .order("due_key")
          .range(from, to),
      ),
      fetchAll((from, to) =>
        supabase
          .from("receipts")
          .select()
          .eq("tenancy_id", tenancy)
          .order("paid_on")
          .order("number")
          .range(from, to),
      ),
      fetchAll((from, to) =>
        supabase
          .from("tenancy_entries")
          .select()
          .eq("tenancy_id", tenancy)
          .order("entered_on")
          .order("created_at")
          .order("id")
          .range(from, to),
      ),
      supabase
        .from("deposit_entries")
        .select()
        .eq("tenancy_id", tenancy)
        .order("entered_on")
        .order("created_at")
        .then(unwrap),
      supabase
        .from("leases")
        .select("*, rent_terms(*)")
        .eq("tenancy_id", tenancy)
        .order("starts_on")
        .order("effective_from", { referencedTable: "rent_terms" })
        .then(unwrap),
      supabase
        .from("reminders")
        .select()
        .eq("tenancy_id", tenancy)
        .order("sent_on", { ascending: false })
        .order("due_on", { ascending: false })
        .limit(3)
        .then(unwrap),
    ]);
  return {
    dues,
    receipts,
    entries: entries as TenancyEntry[],
    deposit,
    terms,
    reminders,
  };
}

/** A tenancy's books, each list oldest first, and its latest reminders. */
export function useTenancyAccount(tenancy: string) {
  return useQuery({
    queryKey: ["tenancy-account", tenancy],
    queryFn: () => fetchAccount(tenancy),
  });
}

export async function cancelPayment(
  payment: string,
  reason: string,
): Promise<void> {
  check(await supabase.rpc("cancel_payment", { payment, reason }));
}

export async function correctPayment(
  payment: string,
  reason: string,
  right: Payment,
  { id }: Attempt,
): Promise<void> {
  const result = await supabase.rpc("correct_payment", {
    payment,
    reason,
    replacement: id,
    ...right,
    reference: right.reference ?? undefined,
  });
  if (result.error && !(await wasSaved("rent_payments", id, right)))
    check(result);
}

export async function reverseEntry(
  entry: string,
  reason: string,
): Promise<void> {
  check(await supabase.rpc("reverse_entry", { entry, reason }));
}
