import { keepPreviousData, useQuery } from "@tanstack/react-query";
import {
  fetchLedger,
  ledgerQuery,
  type LedgerFilter,
  type LedgerLine,
} from "@/api/ledger";
import { ledgerCategories } from "@/config/labels";
import { downloadCsv } from "@/lib/csv-export";
import { formatDay, today } from "@/lib/dates";
import { checkInserted, fetchPage } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export const PAGE_SIZE = 25;

export function useLedgerPage(filter: LedgerFilter, page: number) {
  return useQuery({
    queryKey: ["ledger", filter, page],
    placeholderData: keepPreviousData,
    queryFn: async () => {
      const { rows, total } = await fetchPage(
        ledgerQuery(filter, "exact"),
        page,
        PAGE_SIZE,
      );
      return { lines: rows as LedgerLine[], total };
    },
  });
}

export async function exportLedger(filter: LedgerFilter): Promise<void> {
  const all = await fetchLedger(filter);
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

/** Takes back an entry of a closed year, as of today. An entry can be reversed once. */
export async function reverseEntry(
  line: LedgerLine,
  reason: string,
): Promise<void> {
  const { id, property_id, category, amount } = line;
  checkInserted(
    await supabase.from("ledger_entries").insert({
      property_id,
      category,
      amount,
      entered_on: today(),
      reverses: id,
      note: `Reverses the entry of ${formatDay(line.entered_on)}: ${reason}`,
    }),
  );
}
