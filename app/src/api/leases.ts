import { useQuery } from "@tanstack/react-query";
import { fetchAll, type ViewRow } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export type Lease = ViewRow<
  "lease_overview",
  "tenant_id" | "tenant_email" | "tenant_phone" | "landlord_pan"
> & { status: "upcoming" | "active" | "ended" };

/** Every lease that the user is a party to, the latest first. */
export function useLeases() {
  return useQuery({
    queryKey: ["leases"],
    queryFn: async () =>
      (await fetchAll((from, to) =>
        supabase
          .from("lease_overview")
          .select()
          .order("starts_on", { ascending: false })
          .order("id")
          .range(from, to),
      )) as Lease[],
  });
}

export function leasePath(lease: Pick<Lease, "id">): string {
  return `/tenant-management?lease=${lease.id}`;
}
