import { fetchLedger } from "@/api/ledger";
import { fetchReceipts } from "@/api/receipts";

import { fetchAll, unwrap } from "@/lib/responses";
import { supabase } from "@/lib/supabase";
import type { Sources } from "../subjects/subject";

export const sources: Sources = {
  ledger: (period) => fetchLedger({ period }),
  receipts: fetchReceipts,
  dues: async (tenancy, { from, to }) =>
    unwrap(
      await supabase
        .rpc("tenancy_dues", { tenancy, through: to })
        .gte("due_on", from)
        .lte("due_on", to)
        .order("due_on"),
    ),
  newEnquiries: () =>
    fetchAll((from, to) =>
      supabase
        .from("enquiries")
        .select()
        .eq("handled", false)
        .order("id")
        .range(from, to),
    ),
};
