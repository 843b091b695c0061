import type { TablesInsert } from "@/lib/database.types";
import { check } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export async function createDeal(deal: TablesInsert<"deals">): Promise<void> {
  check(await supabase.from("deals").insert(deal));
}
