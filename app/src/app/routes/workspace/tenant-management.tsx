import { Landmark, Plus, Users } from "lucide-react";
import { useSearchParams } from "react-router";
import { useTenancies } from "@/api/tenancies";
import { useRole } from "@/api/profile";
import { Page } from "@/components/layouts/page";
import { ButtonLink } from "@/components/ui/button";
import { Empty } from "@/components/ui/empty";
import { Loaded } from "@/components/ui/loaded";
import { ClaimLease } from "@/features/tenants/components/claim-lease";
import { Statement } from "@/features/tenants/components/statement";
import { TenancyActions } from "@/features/tenants/components/tenancy-actions";
import { TenancyDetails } from "@/features/tenants/components/tenancy-details";
import { TenancyList } from "@/features/tenants/components/tenancy-list";

export default function TenantManagement() {
  const [params] = useSearchParams();
  const tenancies = useTenancies();
  const isTenant = useRole() === "tenant";
  const title = isTenant ? "My lease" : "Tenants";
  const tenancy = tenancies.data?.find(({ lease_ids }) =>
    lease_ids.includes(params.get("lease") ?? ""),
  );

  if (tenancy) {
    return (
      <Page
        title={tenancy.tenant_name}
        description={tenancy.property_name}
        back={{ to: "/tenant-management", label: title }}
        actions={
          <>
            <Statement tenancy={tenancy} />
            {!isTenant && <TenancyActions tenancy={tenancy} />}
          </>
        }
      >
        <TenancyDetails tenancy={tenancy} />
      </Page>
    );
  }
  return (
    <Page
      title={title}
      description="Open a lease for its dues, payments and receipts."
      actions={
        !isTenant && (
          <>
            <ButtonLink
              to="/bank-statement"
              variant="secondary"
              icon={Landmark}
            >
              Import bank statement
            </ButtonLink>
            <ButtonLink to="/add-tenant" icon={Plus}>
              Add tenant
            </ButtonLink>
          </>
        )
      }
    >
      <Loaded queries={{ tenancies }}>
        {({ tenancies }) =>
          tenancies.length > 0 ? (
            <TenancyList tenancies={tenancies} />
          ) : (
            <Empty icon={Users} title="No leases yet" />
          )
        }
      </Loaded>
      {isTenant && <ClaimLease />}
    </Page>
  );
}
