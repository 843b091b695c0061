import { useQuery } from "@tanstack/react-query";
import { unwrap } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

/** The default rates and thresholds, and the user's own. */
export function useRules() {
  return useQuery({
    queryKey: ["rules"],
    queryFn: async () =>
      unwrap(
        await supabase.from("letting_rules").select().order("effective_from"),
      ),
  });
}
