import type { TablesInsert } from "@/lib/database.types";
import { check, unwrap } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export async function createLease(
  lease: TablesInsert<"leases">,
): Promise<{ id: string }> {
  return unwrap(
    await supabase.from("leases").insert(lease).select("id").single(),
  );
}

export async function renewLease(
  lease: string,
  endsOn: string,
  rent: number,
): Promise<{ id: string }> {
  return {
    id: unwrap(
      await supabase.rpc("renew_lease", {
        lease,
        new_ends_on: endsOn,
        new_rent: rent,
      }),
    ),
  };
}

export async function claimLease(code: string): Promise<void> {
  check(await supabase.rpc("claim_lease", { code }));
}
