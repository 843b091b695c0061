import { useQuery } from "@tanstack/react-query";
import { unwrap } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

/** The user as the server knows them now. If the session was revoked, supabase-js signs out here. */
export function useAccount() {
  return useQuery({
    queryKey: ["account"],
    queryFn: async () => unwrap(await supabase.auth.getUser()).user,
  });
}
