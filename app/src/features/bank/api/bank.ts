import { useQuery } from "@tanstack/react-query";
import { fetchReceipts } from "@/api/receipts";
import { addDays, today } from "@/lib/dates";
import { checkInserted } from "@/lib/responses";
import { supabase } from "@/lib/supabase";
import { grossOf, methodOf, type Payer } from "../match";
import type { Credit } from "../read-statement";

type Confirmed = { credit: Credit; payer: Payer };

/** From well before a statement's first day, since an imported payment's date may have been corrected. */
export function useReceiptsSince(day: string) {
  return useQuery({
    queryKey: ["receipts-since", day],
    queryFn: () =>
      fetchReceipts({ from: addDays(day, -60), to: addDays(today(), 60) }),
  });
}

/** Oldest first, so that each pays the right month. The database refuses a line that it has already. */
export async function recordCredits(confirmed: Confirmed[]): Promise<void> {
  for (const { credit, payer } of confirmed.toSorted((a, b) =>
    a.credit.day.localeCompare(b.credit.day),
  )) {
    const { error } = await supabase.from("rent_payments").insert({
      lease_id: payer.lease_id,
      paid_on: credit.day,
      ...grossOf(credit.amount, payer),
      method: methodOf(credit),
      reference: (credit.reference || credit.narration).slice(0, 120),
      bank_line: credit.key,
    });
    checkInserted({
      error: error && {
        code: error.code,
        message: `Row ${String(credit.row)}: ${error.message}`,
      },
    });
  }
}
