import { Plus, Users } from "lucide-react";
import { useSearchParams } from "react-router";
import { useLeases } from "@/api/leases";
import { useRole } from "@/api/profile";
import { Page } from "@/components/layouts/page";
import { ButtonLink } from "@/components/ui/button";
import { Empty } from "@/components/ui/empty";
import { Loaded } from "@/components/ui/loaded";
import { ClaimLease } from "@/features/tenants/components/claim-lease";
import { LeaseActions } from "@/features/tenants/components/lease-actions";
import { LeaseDetails } from "@/features/tenants/components/lease-details";
import { LeaseList } from "@/features/tenants/components/lease-list";

export default function TenantManagement() {
  const [params] = useSearchParams();
  const leases = useLeases();
  const isTenant = useRole() === "tenant";
  const title = isTenant ? "My lease" : "Tenants";
  const lease = leases.data?.find(({ id }) => id === params.get("lease"));

  if (lease) {
    return (
      <Page
        title={lease.tenant_name}
        description={lease.property_name}
        back={{ to: "/tenant-management", label: title }}
        actions={!isTenant && <LeaseActions lease={lease} />}
      >
        <LeaseDetails lease={lease} />
      </Page>
    );
  }
  return (
    <Page
      title={title}
      description="Open a lease for its dues, payments and receipts."
      actions={
        !isTenant && (
          <ButtonLink to="/add-tenant" icon={Plus}>
            Add tenant
          </ButtonLink>
        )
      }
    >
      <Loaded queries={{ leases }}>
        {({ leases }) =>
          leases.length > 0 ? (
            <LeaseList leases={leases} />
          ) : (
            <Empty icon={Users} title="No leases yet" />
          )
        }
      </Loaded>
      {isTenant && <ClaimLease />}
    </Page>
  );
}
