import { useQuery } from "@tanstack/react-query";
import type { Enums } from "@/lib/database.types";
import { fetchAll, type ViewRow } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

/** One tenant's stay, across renewals. The pages call it a lease, and each renewal a term. */
export type Tenancy = ViewRow<
  "tenancy_overview",
  | "joined_at"
  | "tenant_id"
  | "tenant_email"
  | "tenant_phone"
  | "landlord_pan"
  | "landlord_upi_id"
  | "account_name"
  | "account_contact"
> & { status: "upcoming" | "active" | "ended" };

/** A line of a tenancy's statement. A positive amount adds to what is owed. */
export type TenancyEntry = ViewRow<
  "tenancy_entries",
  "note" | "due_on" | "period_ends_on" | "receipt_number" | "reverses"
> & {
  kind: Enums<"charge_kind"> | "payment" | "cancellation" | "deposit";
};

/** Every tenancy that the user is a party to, the latest first. */
export function useTenancies() {
  return useQuery({
    queryKey: ["tenancies"],
    queryFn: async () =>
      (await fetchAll((from, to) =>
        supabase
          .from("tenancy_overview")
          .select()
          .order("starts_on", { ascending: false })
          .order("id")
          .range(from, to),
      )) as Tenancy[],
  });
}

export function tenancyPath(tenancy: Pick<Tenancy, "lease_id">): string {
  return `/tenant-management?lease=${tenancy.lease_id}`;
}
