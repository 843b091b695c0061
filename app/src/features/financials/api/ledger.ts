import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ledgerCategories } from "@/config/labels";
import { downloadCsv } from "@/lib/csv-export";
import type { TablesInsert } from "@/lib/database.types";
import type { Period } from "@/lib/dates";
import { check, fetchAll, fetchPage, type ViewRow } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export type LedgerLine = ViewRow<"ledger", "note">;
export type LedgerFilter = { period: Period; propertyId?: string };

export const PAGE_SIZE = 25;

function lines({ period, propertyId }: LedgerFilter, count?: "exact") {
  const query = supabase
    .from("ledger")
    .select("*", { count })
    .gte("entered_on", period.from)
    .lte("entered_on", period.to);
  if (propertyId) query.eq("property_id", propertyId);
  return query.order("entered_on", { ascending: false }).order("id");
}

export function useLedgerPage(filter: LedgerFilter, page: number) {
  return useQuery({
    queryKey: ["ledger", filter, page],
    placeholderData: keepPreviousData,
    queryFn: async () => {
      const { rows, total } = await fetchPage(
        lines(filter, "exact"),
        page,
        PAGE_SIZE,
      );
      return { lines: rows as LedgerLine[], total };
    },
  });
}

export async function exportLedger(filter: LedgerFilter): Promise<void> {
  const all = (await fetchAll((from, to) =>
    lines(filter).range(from, to),
  )) as LedgerLine[];
  downloadCsv(`ledger-${filter.period.from}-to-${filter.period.to}.csv`, [
    [
      "Date",
      "Property",
      "Category",
      "Note",
      "Income",
      "Expense",
      "Tax deducted",
    ],
    ...all.map((line) => [
      line.entered_on,
      line.property_name,
      ledgerCategories[line.category],
      line.note,
      line.is_income ? line.amount : null,
      line.is_income ? null : line.amount,
      line.tax_deducted || null,
    ]),
  ]);
}

export async function addEntry(
  entry: TablesInsert<"ledger_entries">,
): Promise<void> {
  check(await supabase.from("ledger_entries").insert(entry));
}
