import { useQuery } from "@tanstack/react-query";
import type { Tables } from "@/lib/database.types";
import { fetchAll } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export type MaintenanceRequest = Tables<"maintenance_requests">;

export function useRequests() {
  return useQuery({
    queryKey: ["requests"],
    queryFn: () =>
      fetchAll((from, to) =>
        supabase
          .from("maintenance_requests")
          .select()
          .order("created_at", { ascending: false })
          .order("id")
          .range(from, to),
      ),
  });
}
