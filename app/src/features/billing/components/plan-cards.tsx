import { clsx } from "clsx";
import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Notice } from "@/components/ui/notice";
import type { Tables } from "@/lib/database.types";
import { rupees } from "@/lib/money";

type Plan = Tables<"plans">;

function allowance(limit: number | null, things: string): string {
  return limit === null
    ? `Unlimited ${things}`
    : `Up to ${String(limit)} ${things}`;
}

function featuresOf({ user_type, property_limit }: Plan): string[] {
  if (user_type === "tenant")
    return ["Dues, receipts and statements", "Repair requests"];
  if (user_type === "property_manager")
    return ["Every property assigned to you", "Tenants, ledger and repairs"];
  return [allowance(property_limit, "properties"), "Tenants, ledger and deals"];
}

export function PlanCards({
  plans,
  current,
  action,
}: {
  plans: Plan[];
  current?: string;
  action: (plan: Plan) => ReactNode;
}) {
  return (
    <>
      <Notice>
        No payment is taken. Choosing a plan only sets your limits.
      </Notice>
      <div className="grid grid-cols-1 gap-4 md:grid-cols-3">
        {plans.map((plan) => (
          <div
            key={plan.id}
            className={clsx(
              "card grid grid-cols-1 gap-5 p-6",
              plan.id === current && "border-brand",
            )}
          >
            <div>
              <div className="flex items-center justify-between">
                <h2 className="text-lg font-semibold">{plan.name}</h2>
                {plan.id === current && (
                  <Badge tone="brand">Current plan</Badge>
                )}
              </div>
              <p className="mt-1 text-sm text-muted">{plan.summary}</p>
            </div>
            <p>
              <span className="text-4xl font-semibold tracking-tight">
                {rupees(plan.monthly_price)}
              </span>{" "}
              <span className="text-sm text-muted">a month</span>
            </p>
            <ul className="space-y-2.5 text-sm">
              {[
                ...featuresOf(plan),
                allowance(plan.document_limit, "documents"),
                "Insights and assistant",
              ].map((line) => (
                <li key={line} className="flex items-center gap-2.5">
                  <Check className="size-4 text-good" />
                  {line}
                </li>
              ))}
            </ul>
            {action(plan)}
          </div>
        ))}
      </div>
    </>
  );
}
