import { useQuery } from "@tanstack/react-query";
import type { Tables, TablesInsert } from "@/lib/database.types";
import { check, fetchAll, type ViewRow } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export type Due = ViewRow<"rent_dues">;
export type Payment = Tables<"rent_payments">;

/** What has fallen due under a lease and what has been paid, each oldest first. */
export function useRentAccount(leaseId: string) {
  return useQuery({
    queryKey: ["rent-account", leaseId],
    queryFn: async () => {
      const [dues, payments] = await Promise.all([
        fetchAll((from, to) =>
          supabase
            .from("rent_dues")
            .select()
            .eq("lease_id", leaseId)
            .order("due_on")
            .range(from, to),
        ),
        fetchAll((from, to) =>
          supabase
            .from("rent_payments")
            .select()
            .eq("lease_id", leaseId)
            .order("paid_on")
            .order("receipt_number")
            .range(from, to),
        ),
      ]);
      return { dues: dues as Due[], payments };
    },
  });
}

export async function recordPayment(
  payment: TablesInsert<"rent_payments">,
): Promise<void> {
  check(await supabase.from("rent_payments").insert(payment));
}
