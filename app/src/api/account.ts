import { isAuthApiError, type User } from "@supabase/supabase-js";
import { useQuery } from "@tanstack/react-query";
import { needsSecondFactor } from "@/lib/auth";
import { check, unwrap } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

const CHECK_MS = 30_000;

/**
 * The user as the server knows them now. A token outlives its session, so this
 * is also where the app learns that the session has ended, that the user was
 * deleted, or that another device added a second factor.
 */
async function fetchAccount(): Promise<User> {
  // For a session that has ended, supabase-js signs out by itself.
  const result = await supabase.auth.getUser();
  if (
    isAuthApiError(result.error) &&
    ["user_not_found", "user_banned"].includes(result.error.code ?? "")
  )
    await supabase.auth.signOut({ scope: "local" });
  const { user } = unwrap(result);

  const { session } = unwrap(await supabase.auth.getSession());
  // The guard reads the factors from the stored session.
  if (session && needsSecondFactor({ ...session, user }))
    check(await supabase.auth.refreshSession());
  return user;
}

export function useAccount() {
  return useQuery({
    queryKey: ["account"],
    queryFn: fetchAccount,
    staleTime: 0,
    refetchInterval: CHECK_MS,
  });
}
