import { useNavigate } from "react-router";
import { useProfile } from "@/api/profile";
import { Page } from "@/components/layouts/page";
import { Button } from "@/components/ui/button";
import { Loaded } from "@/components/ui/loaded";
import {
  choosePlan,
  plansFor,
  usePlans,
  useUsage,
} from "@/features/billing/api/plans";
import { PlanCards } from "@/features/billing/components/plan-cards";
import { useAction } from "@/hooks/use-action";
import { count } from "@/lib/wording";

export default function Billing() {
  const { id, plan_id, user_type } = useProfile();
  const navigate = useNavigate();
  const choose = useAction(async (planId: string) => {
    await choosePlan(id, planId);
    await navigate("/dashboard");
  });

  return (
    <Page
      title="Choose your plan"
      description="Pick one to continue to your dashboard. You can change it at any time."
    >
      <Loaded queries={{ plans: usePlans(), usage: useUsage(id) }}>
        {({ plans, usage }) => (
          <>
            <PlanCards
              plans={plansFor(plans, user_type, plan_id)}
              current={plan_id}
              action={(plan) => (
                <Button
                  variant={
                    plan.id === plan_id || plan.user_type
                      ? "primary"
                      : "secondary"
                  }
                  disabled={choose.isPending}
                  onClick={() => {
                    choose.mutate(plan.id);
                  }}
                >
                  Choose {plan.name}
                </Button>
              )}
            />
            <p className="text-sm text-muted">
              You have {count(usage.properties, "property", "properties")} and{" "}
              {count(usage.documents, "document")}. On a smaller plan you keep
              them all, but cannot add beyond its limits.
            </p>
          </>
        )}
      </Loaded>
    </Page>
  );
}
