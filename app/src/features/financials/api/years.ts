import { useQuery } from "@tanstack/react-query";
import { fetchLedger } from "@/api/ledger";
import { fetchReceipts } from "@/api/receipts";
import { financialYear } from "@/lib/dates";
import { check, fetchAll, unwrap, type ViewRow } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export type YearCost = { property_id: string; cost: number };

export function useClosedYears() {
  return useQuery({
    queryKey: ["closed-years"],
    queryFn: async () => unwrap(await supabase.from("closed_years").select()),
  });
}

/** The properties that count towards a year's yields, and what they had cost. */
export function useYearCosts(year: number) {
  return useQuery({
    queryKey: ["year-costs", year],
    queryFn: (): Promise<YearCost[]> =>
      fetchAll((from, to) =>
        supabase
          .rpc("year_costs", { financial_year: year })
          .order("property_id")
          .range(from, to),
      ),
  });
}

export async function closeYear(year: number): Promise<void> {
  check(await supabase.rpc("close_year", { financial_year: year }));
}

export async function reopenYear(year: number): Promise<void> {
  check(await supabase.from("closed_years").delete().eq("year", year));
}

/** The year's ledger and receipts, and every tenancy's entries up to its end. */
export function useYearBooks(year: number) {
  const period = financialYear(year);
  return useQuery({
    queryKey: ["year-books", year],
    queryFn: async () => {
      const [lines, receipts, entries, deposits] = await Promise.all([
        fetchLedger({ period }),
        fetchReceipts(period),
        fetchAll((from, to) =>
          supabase
            .from("tenancy_entries")
            .select()
            .lte("entered_on", period.to)
            .order("id")
            .range(from, to),
        ),
        fetchAll((from, to) =>
          supabase
            .from("deposit_entries")
            .select()
            .lte("entered_on", period.to)
            .order("id")
            .range(from, to),
        ),
      ]);
      return {
        lines,
        receipts,
        entries: entries as ViewRow<"tenancy_entries">[],
        deposits,
      };
    },
  });
}
