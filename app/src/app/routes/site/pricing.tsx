import { SitePage } from "@/components/layouts/page";
import { ButtonLink } from "@/components/ui/button";
import { Loaded } from "@/components/ui/loaded";
import { usePlans } from "@/features/billing/api/plans";
import { PlanCards } from "@/features/billing/components/plan-cards";
import { useAuth } from "@/lib/auth";

export default function Pricing() {
  const start = useAuth().user ? "/billing" : "/signup";
  return (
    <SitePage
      eyebrow="Pricing"
      title="A plan for every portfolio"
      description="Every feature is in every plan. They differ only in how much they hold. Tenants and managers pay nothing."
    >
      <Loaded queries={{ plans: usePlans() }}>
        {({ plans }) => (
          <PlanCards
            plans={plans.filter(({ user_type }) => user_type === null)}
            action={(plan) => (
              <ButtonLink to={start}>Start with {plan.name}</ButtonLink>
            )}
          />
        )}
      </Loaded>
    </SitePage>
  );
}
