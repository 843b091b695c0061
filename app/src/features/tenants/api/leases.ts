import type { TablesInsert, TablesUpdate } from "@/lib/database.types";
import { check, unwrap } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export async function createLease(
  lease: TablesInsert<"leases">,
): Promise<{ id: string }> {
  return unwrap(
    await supabase.from("leases").insert(lease).select("id").single(),
  );
}

export async function updateLease(
  id: string,
  changes: TablesUpdate<"leases">,
): Promise<void> {
  check(
    await supabase
      .from("leases")
      .update(changes)
      .eq("id", id)
      .select("id")
      .single(),
  );
}

export async function claimLease(code: string): Promise<void> {
  check(await supabase.rpc("claim_lease", { code }));
}
