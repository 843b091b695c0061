import { useQuery } from "@tanstack/react-query";
import type { Tables } from "@/lib/database.types";
import { percentOf } from "@/lib/money";
import { fetchAll } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export type Deal = Tables<"deals">;

export function useDeals() {
  return useQuery({
    queryKey: ["deals"],
    queryFn: () =>
      fetchAll((from, to) =>
        supabase
          .from("deals")
          .select()
          .order("expected_on")
          .order("id")
          .range(from, to),
      ),
  });
}

export function isOpen({ stage }: Deal): boolean {
  return stage !== "won" && stage !== "lost";
}

export function commissionOf({ value, commission_percent }: Deal): number {
  return percentOf(value, commission_percent);
}
