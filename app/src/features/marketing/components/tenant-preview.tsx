import { Avatar } from "@/components/ui/avatar";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Facts } from "@/components/ui/facts";
import { Section } from "./section";
import { StaggeredList } from "./staggered-list";

export function TenantPreview() {
  return (
    <Section
      eyebrow="Tenant management"
      title="Rent day, without the phone calls"
    >
      <div className="mx-auto grid max-w-4xl grid-cols-1 items-center gap-10 md:grid-cols-2">
        <div className="card space-y-5 p-6 shadow-2xl">
          <div className="flex items-center gap-3">
            <Avatar name="Rohan Desai" />
            <div className="flex-1">
              <h3 className="font-semibold">Rohan Desai</h3>
              <p className="text-xs text-muted">Sample tenant</p>
            </div>
            <Badge tone="good">Paid up</Badge>
          </div>
          <Facts
            facts={{
              Home: "Lakeview Residency 4B",
              Rent: "₹48,000 a month",
              Deposit: "₹96,000",
              Term: "11 months",
            }}
          />
        </div>
        <div className="space-y-7">
          <StaggeredList
            items={[
              "Monthly dues and part payments, tracked for you",
              "Printable receipts for house rent allowance",
              "Repair requests with photos, as they happen",
            ]}
          />
          <ButtonLink to="/tenant-management" variant="secondary">
            Try tenant management
          </ButtonLink>
        </div>
      </div>
    </Section>
  );
}
