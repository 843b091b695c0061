import { Plus, Wrench } from "lucide-react";
import { useLeases } from "@/api/leases";
import { useProfile, useRole } from "@/api/profile";
import { Page } from "@/components/layouts/page";
import { ButtonLink } from "@/components/ui/button";
import { Loaded } from "@/components/ui/loaded";
import { InsightsPanel } from "@/features/assistant/components/insights-panel";
import { PortfolioOverview } from "@/features/dashboard/components/portfolio-overview";
import { DealFigures } from "@/features/deals/components/deal-figures";
import { ClaimLease } from "@/features/tenants/components/claim-lease";
import { LeaseDetails } from "@/features/tenants/components/lease-details";
import { useDeals } from "@/api/deals";
import { formatDay, today } from "@/lib/dates";
import { joinParts } from "@/lib/wording";

function TenantHome() {
  return (
    <Loaded queries={{ leases: useLeases() }}>
      {({ leases }) => {
        const lease =
          leases.find(({ status }) => status === "active") ?? leases[0];
        return lease ? (
          <>
            <h2 className="text-lg font-semibold">{lease.property_name}</h2>
            <LeaseDetails lease={lease} />
          </>
        ) : (
          <ClaimLease />
        );
      }}
    </Loaded>
  );
}

function BrokerFigures() {
  return (
    <Loaded queries={{ deals: useDeals() }}>
      {({ deals }) => <DealFigures deals={deals} />}
    </Loaded>
  );
}

const actions = {
  holder: (
    <>
      <ButtonLink to="/add-tenant" variant="secondary">
        Add tenant
      </ButtonLink>
      <ButtonLink to="/upload-property" icon={Plus}>
        Add property
      </ButtonLink>
    </>
  ),
  manager: (
    <ButtonLink to="/add-tenant" icon={Plus}>
      Add tenant
    </ButtonLink>
  ),
  tenant: (
    <ButtonLink to="/maintenance" icon={Wrench}>
      Report a repair
    </ButtonLink>
  ),
};

export default function Dashboard() {
  const { full_name, user_type } = useProfile();
  const role = useRole();
  return (
    <Page
      title="Dashboard"
      description={`${joinParts(["Namaste", full_name.split(" ")[0]], ", ")}. Here is where things stand on ${formatDay(today())}.`}
      actions={actions[role]}
    >
      {(user_type === "agent" || user_type === "agency") && <BrokerFigures />}
      {role === "tenant" ? (
        <TenantHome />
      ) : (
        <PortfolioOverview>
          <InsightsPanel limit={4} />
        </PortfolioOverview>
      )}
    </Page>
  );
}
