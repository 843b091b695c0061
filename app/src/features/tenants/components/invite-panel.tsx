import type { Tenancy } from "@/api/tenancies";
import { ConfirmDelete } from "@/components/ui/confirm-delete";
import { Facts } from "@/components/ui/facts";
import { Panel } from "@/components/ui/panel";
import { Row } from "@/components/ui/rows";
import { dayInIndia, formatDay } from "@/lib/dates";
import { joinParts } from "@/lib/wording";
import { removeTenantAccount } from "../api/tenancies";

/** The invite code, or the account that used it. */
export function InvitePanel({ tenancy }: { tenancy: Tenancy }) {
  const { tenant_id, joined_at } = tenancy;
  return (
    <Panel
      title="Tenant's account"
      description={
        tenant_id
          ? undefined
          : "With this code, the tenant can see this lease and its receipts from a Tenant account."
      }
    >
      {tenant_id ? (
        <ul>
          <Row
            title={joinParts([tenancy.account_name, tenancy.account_contact])}
            detail={
              joined_at
                ? `Used the invite code on ${formatDay(dayInIndia(joined_at))}`
                : "Used the invite code"
            }
          >
            <ConfirmDelete
              verb="Remove"
              name="this account"
              consequence="It loses access to this lease at once, and you get a new invite code."
              onConfirm={() => removeTenantAccount(tenancy.id, tenant_id)}
            />
          </Row>
        </ul>
      ) : (
        <Facts facts={{ "Invite code": <code>{tenancy.invite_code}</code> }} />
      )}
    </Panel>
  );
}
