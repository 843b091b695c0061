import { useQuery } from "@tanstack/react-query";
import { updateRecord } from "@/api/records";
import type { Enums, Tables } from "@/lib/database.types";
import { check, unwrap } from "@/lib/responses";
import { rememberPlan } from "@/lib/selected-plan";
import { supabase } from "@/lib/supabase";

export function usePlans() {
  return useQuery({
    queryKey: ["plans"],
    queryFn: async () =>
      unwrap(await supabase.from("plans").select().order("monthly_price")),
  });
}

type Plan = Tables<"plans">;

/** The plan made for this type of account, and any paid one that it is already on. Failing that, the landlords' plans. */
export function plansFor(
  plans: Plan[],
  type: Enums<"user_type">,
  current: string,
): Plan[] {
  return plans.some((plan) => plan.user_type === type)
    ? plans.filter(
        (plan) =>
          plan.user_type === type ||
          (plan.id === current && plan.monthly_price > 0),
      )
    : plans;
}

async function countOwned(
  table: "properties" | "documents",
  userId: string,
): Promise<number> {
  const result = await supabase
    .from(table)
    .select("id", { count: "exact", head: true })
    .eq("owner_id", userId);
  check(result);
  return result.count ?? 0;
}

export function useUsage(userId: string) {
  return useQuery({
    queryKey: ["usage", userId],
    queryFn: async () => {
      const [properties, documents] = await Promise.all([
        countOwned("properties", userId),
        countOwned("documents", userId),
      ]);
      return { properties, documents };
    },
  });
}

export async function choosePlan(
  userId: string,
  planId: string,
): Promise<void> {
  await updateRecord("profiles", userId, { plan_id: planId });
  rememberPlan(planId);
}
