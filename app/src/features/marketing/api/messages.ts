import type { TablesInsert } from "@/lib/database.types";
import { check, checkInserted } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export async function sendMessage(
  message: TablesInsert<"contact_messages">,
): Promise<void> {
  checkInserted(await supabase.from("contact_messages").insert(message));
}

export async function subscribe(address: string): Promise<void> {
  check(await supabase.rpc("subscribe", { address }));
}
