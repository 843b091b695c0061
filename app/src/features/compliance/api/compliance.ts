import type { Duty } from "@/api/duties";
import { updateRecord } from "@/api/records";
import type { TablesInsert } from "@/lib/database.types";
import { today } from "@/lib/dates";
import { check } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export function toggleDuty({ id, completed_on }: Duty): Promise<void> {
  return updateRecord("duties", id, {
    completed_on: completed_on ? null : today(),
  });
}

export async function saveRule(
  rule: TablesInsert<"letting_rules">,
): Promise<void> {
  check(
    await supabase
      .from("letting_rules")
      .upsert(rule, { onConflict: "owner_id,key,effective_from" }),
  );
}
