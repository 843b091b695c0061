import type { Lease } from "@/api/leases";
import { Badge } from "@/components/ui/badge";
import { rupees } from "@/lib/money";

export function LeaseStatus({ lease }: { lease: Lease }) {
  if (lease.arrears > 0)
    return <Badge tone="bad">{rupees(lease.arrears)} due</Badge>;
  if (lease.status === "active") return <Badge tone="good">Paid up</Badge>;
  return lease.status === "upcoming" ? (
    <Badge tone="info">Upcoming</Badge>
  ) : (
    <Badge>Ended</Badge>
  );
}
