import { useNavigate, useSearchParams } from "react-router";
import { tenancyPath } from "@/api/tenancies";
import { propertyOptions, useProperties } from "@/api/properties";
import { Page } from "@/components/layouts/page";
import { NoProperties } from "@/components/no-properties";
import { Loaded } from "@/components/ui/loaded";
import { LeaseForm } from "@/features/tenants/components/lease-form";

export default function AddTenant() {
  const [params] = useSearchParams();
  const navigate = useNavigate();
  return (
    <Page
      title="Add a tenant"
      description="Rent starts to fall due from the first day of the lease."
      back={{ to: "/tenant-management", label: "Tenants" }}
    >
      <Loaded queries={{ properties: useProperties() }}>
        {({ properties }) =>
          properties.length === 0 ? (
            <NoProperties />
          ) : (
            <div className="card max-w-3xl p-6">
              <LeaseForm
                propertyId={params.get("property") ?? ""}
                properties={propertyOptions(properties)}
                onAdded={(lease_id) => navigate(tenancyPath({ lease_id }))}
              />
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
