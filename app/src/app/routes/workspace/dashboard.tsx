import { Plus, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { useDeals } from "@/api/deals";
import { useTenancies } from "@/api/tenancies";
import { useProfile, useRole, type Profile } from "@/api/profile";
import { useProperties } from "@/api/properties";
import { Page } from "@/components/layouts/page";
import { ButtonLink } from "@/components/ui/button";
import { Loaded } from "@/components/ui/loaded";
import { InsightsPanel } from "@/features/assistant/components/insights-panel";
import { PortfolioOverview } from "@/features/dashboard/components/portfolio-overview";
import { DealSummary } from "@/features/deals/components/deal-summary";
import { EnquiriesPanel } from "@/features/deals/components/enquiries-panel";
import { ClaimLease } from "@/features/tenants/components/claim-lease";
import { Statement } from "@/features/tenants/components/statement";
import { TenancyDetails } from "@/features/tenants/components/tenancy-details";
import { formatDay, today } from "@/lib/dates";
import { joinParts } from "@/lib/wording";

function TenantHome() {
  return (
    <Loaded queries={{ tenancies: useTenancies() }}>
      {({ tenancies }) => {
        const tenancy =
          tenancies.find(({ status }) => status === "active") ?? tenancies[0];
        return tenancy ? (
          <>
            <div className="flex flex-wrap items-center justify-between gap-3">
              <h2 className="text-lg font-semibold">{tenancy.property_name}</h2>
              <Statement tenancy={tenancy} />
            </div>
            <TenancyDetails tenancy={tenancy} />
          </>
        ) : (
          <ClaimLease />
        );
      }}
    </Loaded>
  );
}

function LandlordHome() {
  return (
    <PortfolioOverview>
      <InsightsPanel limit={3} />
    </PortfolioOverview>
  );
}

/** Deals come first. Rent and yield follow only for a broker who also holds or lets something. */
function BrokerHome() {
  return (
    <Loaded queries={{ deals: useDeals(), properties: useProperties() }}>
      {({ deals, properties }) => (
        <>
          <DealSummary deals={deals} />
          <EnquiriesPanel />
          {properties.some(
            ({ cost, tenant_name }) => cost > 0 || tenant_name,
          ) && <LandlordHome />}
        </>
      )}
    </Loaded>
  );
}

const homes: Record<Profile["user_type"], ReactNode> = {
  owner: <LandlordHome />,
  nri_investor: <LandlordHome />,
  property_manager: <LandlordHome />,
  agent: <BrokerHome />,
  agency: <BrokerHome />,
  tenant: <TenantHome />,
};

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
      {homes[user_type]}
    </Page>
  );
}
