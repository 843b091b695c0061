import { useQuery } from "@tanstack/react-query";
import { fetchAll, type ViewRow } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

/** A tenant gets no costs. */
export type MaintenanceRequest = ViewRow<
  "repairs",
  "raised_by" | "description" | "resolved_on" | "cost" | "cost_on"
>;

export function useRequests() {
  return useQuery({
    queryKey: ["requests"],
    queryFn: async () =>
      (await fetchAll((from, to) =>
        supabase
          .from("repairs")
          .select()
          .order("created_at", { ascending: false })
          .order("id")
          .range(from, to),
      )) as MaintenanceRequest[],
  });
}
