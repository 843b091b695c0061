import { Plus, SearchX } from "lucide-react";
import { useParams } from "react-router";
import { useMonthlyCashFlow } from "@/api/cash-flow";
import { tenancyPath, useTenancies } from "@/api/tenancies";
import { useProperties, type Property } from "@/api/properties";
import { CashFlowChart } from "@/components/cash-flow-chart";
import { Page } from "@/components/layouts/page";
import { ButtonLink } from "@/components/ui/button";
import { Empty } from "@/components/ui/empty";
import { Facts } from "@/components/ui/facts";
import { Loaded } from "@/components/ui/loaded";
import { Panel } from "@/components/ui/panel";
import { Row, Rows } from "@/components/ui/rows";
import { Spinner } from "@/components/ui/spinner";
import { Stat, StatRow } from "@/components/ui/stat";
import { listingKinds, propertyTypes } from "@/config/labels";
import { ManagerPanel } from "@/features/properties/components/manager-panel";
import { PhotosPanel } from "@/features/properties/components/photos-panel";
import { PropertyActions } from "@/features/properties/components/property-actions";
import { TenancyStatus } from "@/features/tenants/components/tenancy-status";
import { useUser } from "@/lib/auth";
import { formatDay, formatPeriod, lastTwelveMonths } from "@/lib/dates";
import { percent, rupees, shortRupees } from "@/lib/money";
import { grossYield, valueOf } from "@/lib/portfolio";
import { joinParts, sizeOf } from "@/lib/wording";

function Tenancies({ propertyId }: { propertyId: string }) {
  return (
    <Panel
      title="Leases"
      action={
        <ButtonLink
          to={`/add-tenant?property=${propertyId}`}
          variant="secondary"
          size="small"
          icon={Plus}
        >
          Add tenant
        </ButtonLink>
      }
    >
      <Loaded queries={{ tenancies: useTenancies() }}>
        {({ tenancies }) => (
          <Rows empty="It has not been let yet.">
            {tenancies
              .filter((tenancy) => tenancy.property_id === propertyId)
              .map((tenancy) => (
                <Row
                  key={tenancy.id}
                  title={tenancy.tenant_name}
                  to={tenancyPath(tenancy)}
                  detail={formatPeriod(tenancy.starts_on, tenancy.ends_on)}
                >
                  <TenancyStatus tenancy={tenancy} />
                </Row>
              ))}
          </Rows>
        )}
      </Loaded>
    </Panel>
  );
}

function Details({ property, owned }: { property: Property; owned: boolean }) {
  const months = useMonthlyCashFlow(lastTwelveMonths(), property.id);
  const { purchased_on, purchase_price, stamp_duty, listed_for, asking_price } =
    property;
  return (
    <>
      <StatRow>
        <Stat label="Current value" value={shortRupees(valueOf(property))} />
        <Stat
          label="Total cost"
          value={shortRupees(property.cost)}
          note="With stamp duty"
        />
        <Stat
          label="Monthly rent"
          value={rupees(property.monthly_rent)}
          note={property.tenant_name ?? "Vacant"}
        />
        <Stat label="Gross yield" value={percent(grossYield([property]))} />
      </StatRow>
      <div className="grid grid-cols-1 items-start gap-4 xl:grid-cols-3">
        <div className="space-y-4 xl:col-span-2">
          <PhotosPanel propertyId={property.id} editable={owned} />
          <Panel
            title="Cash flow"
            description="The last twelve months"
            action={
              <ButtonLink
                to={`/financial?property=${property.id}`}
                variant="secondary"
                size="small"
              >
                Open ledger
              </ButtonLink>
            }
          >
            <Loaded queries={{ months }}>
              {({ months }) => <CashFlowChart months={months} />}
            </Loaded>
          </Panel>
        </div>
        <div className="space-y-4">
          <Panel title="Details">
            <Facts
              facts={{
                Type: propertyTypes[property.property_type],
                Size: sizeOf(property),
                Purchased: purchased_on && formatDay(purchased_on),
                Price: purchase_price && rupees(purchase_price),
                "Stamp duty": stamp_duty && rupees(stamp_duty),
                Listing: listed_for
                  ? `${listingKinds[listed_for]} at ${rupees(asking_price ?? 0)}`
                  : "Private",
              }}
            />
          </Panel>
          <Tenancies propertyId={property.id} />
          {owned && <ManagerPanel propertyId={property.id} />}
        </div>
      </div>
    </>
  );
}

export default function PropertyRoute() {
  const { id } = useParams();
  const properties = useProperties();
  const property = properties.data?.find((each) => each.id === id);
  const owned = property?.owner_id === useUser().id;
  return (
    <Page
      title={property?.name ?? "Property"}
      description={joinParts(
        [
          property?.address,
          property?.locality,
          property?.city,
          property?.state,
        ],
        ", ",
      )}
      back={{ to: "/properties", label: "Properties" }}
      actions={owned && <PropertyActions property={property} />}
    >
      <Loaded queries={{ properties }}>
        {() => {
          if (property) return <Details property={property} owned={owned} />;
          return properties.isFetching ? (
            <Spinner />
          ) : (
            <Empty icon={SearchX} title="Property not found">
              It may have been deleted, or belong to someone else.
            </Empty>
          );
        }}
      </Loaded>
    </Page>
  );
}
