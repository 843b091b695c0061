import {
  Building2,
  IndianRupee,
  Landmark,
  Sparkles,
  TrendingUp,
} from "lucide-react";
import { ButtonLink } from "@/components/ui/button";
import { Stat, StatRow } from "@/components/ui/stat";
import { Section } from "./section";

const barHeights = [52, 55, 54, 61, 66, 64, 72, 75, 74, 84, 90, 100];

const insights = [
  "Two leases end next month. Renew now to avoid a gap.",
  "Your Pune warehouse has the best yield, at 11.0%.",
  "One flat in Hebbal has stood empty for six weeks.",
];

export function DashboardPreview() {
  return (
    <Section eyebrow="Dashboard" title="Your whole portfolio at a glance">
      <div className="space-y-4 rounded-3xl border bg-raised/40 p-3 sm:p-6">
        <StatRow>
          <Stat label="Properties" value="24" icon={Building2} />
          <Stat label="Monthly Income" value="₹12,45,000" icon={IndianRupee} />
          <Stat label="Total Invested" value="₹18.35 Cr" icon={Landmark} />
          <Stat label="Rental Yield" value="8.14%" icon={TrendingUp} />
        </StatRow>
        <div className="grid grid-cols-1 gap-4 lg:grid-cols-2">
          <div className="card p-5">
            <h3 className="font-semibold">Rent collected</h3>
            <div className="mt-5 flex h-36 items-end gap-2">
              {barHeights.map((height) => (
                <div
                  key={height}
                  className="flex-1 rounded-t bg-linear-to-t from-brand/25 to-brand"
                  style={{ height: `${String(height)}%` }}
                />
              ))}
            </div>
          </div>
          <div className="card p-5">
            <h3 className="flex items-center gap-2 font-semibold">
              <Sparkles className="size-4 text-brand" />
              AI Portfolio Insights
            </h3>
            <ul className="mt-4 space-y-2 text-sm">
              {insights.map((insight) => (
                <li key={insight} className="rounded-lg bg-raised px-4 py-3">
                  {insight}
                </li>
              ))}
            </ul>
          </div>
        </div>
        <div className="flex items-center justify-between gap-3 px-1 text-xs text-muted">
          Sample figures
          <ButtonLink to="/dashboard" variant="secondary">
            Explore the dashboard
          </ButtonLink>
        </div>
      </div>
    </Section>
  );
}
