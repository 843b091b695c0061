import { useQuery } from "@tanstack/react-query";
import { fetchAll, type ViewRow } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export type DailyFlow = ViewRow<"daily_cash_flow">;

export function useDailyCashFlow() {
  return useQuery({
    queryKey: ["daily-cash-flow"],
    queryFn: async () =>
      (await fetchAll((from, to) =>
        supabase
          .from("daily_cash_flow")
          .select()
          .order("property_id")
          .order("entered_on")
          .range(from, to),
      )) as DailyFlow[],
  });
}
