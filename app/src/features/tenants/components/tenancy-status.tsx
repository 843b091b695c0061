import type { Tenancy } from "@/api/tenancies";
import { Badge } from "@/components/ui/badge";
import { rupees } from "@/lib/money";

export function TenancyStatus({ tenancy }: { tenancy: Tenancy }) {
  if (tenancy.arrears > 0)
    return <Badge tone="bad">{rupees(tenancy.arrears)} due</Badge>;
  if (tenancy.credit > 0)
    return <Badge tone="info">{rupees(tenancy.credit)} in credit</Badge>;
  if (tenancy.status === "active") return <Badge tone="good">Paid up</Badge>;
  return tenancy.status === "upcoming" ? (
    <Badge tone="info">Upcoming</Badge>
  ) : (
    <Badge>Ended</Badge>
  );
}
