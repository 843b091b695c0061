import { useQuery } from "@tanstack/react-query";
import { rulesOn, type RuleValues } from "@/lib/letting-rules";
import { unwrap, type ViewRow } from "@/lib/responses";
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

/** The figures of the landlords whom the user rents from or manages for. */
export function useLandlordRules() {
  return useQuery({
    queryKey: ["landlord-rules"],
    queryFn: async () =>
      unwrap(
        await supabase.from("landlord_rules").select().order("effective_from"),
      ) as ViewRow<"landlord_rules">[],
  });
}

/** Gives the figures that a landlord has set, over the defaults, whoever is asking. */
export function useRulesByLandlord() {
  const [own, others] = [useRules(), useLandlordRules()];
  const rules = own.data && others.data && [...own.data, ...others.data];
  return {
    error: own.error ?? others.error,
    data:
      rules &&
      ((landlordId: string, day: string): RuleValues =>
        rulesOn(
          rules.filter(
            ({ owner_id }) => owner_id === null || owner_id === landlordId,
          ),
          day,
        )),
  };
}
