import { useQuery } from "@tanstack/react-query";
import type { Database } from "@/lib/database.types";
import { monthsOf, type Period } from "@/lib/dates";
import { fetchAll, unwrap } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

type Functions = Database["public"]["Functions"];
export type MonthTotals = Functions["monthly_cash_flow"]["Returns"][number];
export type PropertyTotals = Functions["property_totals"]["Returns"][number];

/** Income and expenses for each month of a period, quiet months included. */
export function useMonthlyCashFlow(period: Period, property?: string) {
  return useQuery({
    queryKey: ["monthly-cash-flow", period, property],
    queryFn: async (): Promise<MonthTotals[]> => {
      const rows = unwrap(
        await supabase.rpc("monthly_cash_flow", {
          from_date: period.from,
          to_date: period.to,
          property,
        }),
      );
      return monthsOf(period).map(
        (month) =>
          rows.find((row) => row.month === month) ?? {
            month,
            income: 0,
            expenses: 0,
          },
      );
    },
  });
}

function fetchPropertyTotals(period: Period): Promise<PropertyTotals[]> {
  return fetchAll((from, to) =>
    supabase
      .rpc("property_totals", { from_date: period.from, to_date: period.to })
      .order("property_id")
      .range(from, to),
  );
}

export function usePropertyTotals(period: Period) {
  return useQuery({
    queryKey: ["property-totals", period],
    queryFn: () => fetchPropertyTotals(period),
  });
}
