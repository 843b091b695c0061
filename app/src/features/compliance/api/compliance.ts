import type { Duty } from "@/api/duties";
import type { TablesInsert } from "@/lib/database.types";
import { today } from "@/lib/dates";
import { check } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export async function addDuty(duty: TablesInsert<"duties">): Promise<void> {
  check(await supabase.from("duties").insert(duty));
}

export async function toggleDuty({ id, completed_on }: Duty): Promise<void> {
  check(
    await supabase
      .from("duties")
      .update({ completed_on: completed_on ? null : today() })
      .eq("id", id)
      .select("id")
      .single(),
  );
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
