import { check, unwrap } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export async function renewLease(
  lease: string,
  endsOn: string,
  rent: number,
): Promise<void> {
  check(
    await supabase.rpc("renew_lease", {
      lease,
      new_ends_on: endsOn,
      new_rent: rent,
    }),
  );
}

export async function changeRent(
  tenancy: string,
  change: { from_date: string; new_rent: number },
): Promise<void> {
  check(await supabase.rpc("change_rent", { tenancy, ...change }));
}

export async function endTenancy(
  tenancy: string,
  last_day: string,
): Promise<void> {
  check(await supabase.rpc("end_tenancy", { tenancy, last_day }));
}

/** Deleting the last of a tenancy's terms deletes the tenancy. */
export async function deleteTerms(ids: string[]): Promise<void> {
  check(await supabase.from("leases").delete().in("id", ids));
}

export async function claimLease(code: string): Promise<void> {
  const result = await supabase.rpc("claim_lease", { code });
  if (!result.error) return;
  // An earlier try may have used the code, and its reply been lost.
  const joined = unwrap(
    await supabase
      .from("leases")
      .select("id")
      .eq("invite_code", code.toUpperCase()),
  );
  if (joined.length === 0) check(result);
}

export async function removeTenantAccount(
  tenancy: string,
  account: string,
): Promise<void> {
  check(await supabase.rpc("remove_tenant_account", { tenancy, account }));
}
