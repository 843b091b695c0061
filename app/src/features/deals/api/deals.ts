import type { TablesInsert, TablesUpdate } from "@/lib/database.types";
import { check } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export async function createDeal(deal: TablesInsert<"deals">): Promise<void> {
  check(await supabase.from("deals").insert(deal));
}

export async function updateDeal(
  id: string,
  changes: TablesUpdate<"deals">,
): Promise<void> {
  check(
    await supabase
      .from("deals")
      .update(changes)
      .eq("id", id)
      .select("id")
      .single(),
  );
}
