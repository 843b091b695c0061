import { QrCode } from "lucide-react";
import { renderSVG } from "uqr";
import type { Tenancy } from "@/api/tenancies";
import { Badge } from "@/components/ui/badge";
import { ButtonLink, IconButton } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Facts } from "@/components/ui/facts";
import { Panel } from "@/components/ui/panel";
import { RecentRows, Row } from "@/components/ui/rows";
import {
  formatDay,
  formatMonth,
  formatPeriod,
  relativeDay,
  today,
} from "@/lib/dates";
import { tdsOn } from "@/lib/letting-rules";
import { rupees } from "@/lib/money";
import { paymentCode, upiLink } from "@/lib/upi";
import { joinParts } from "@/lib/wording";
import type { Due } from "../api/account";

type Props = { tenancy: Tenancy; tdsPercent: number };

function PayByUpi({
  tenancy,
  due,
  tdsPercent,
  to,
}: Props & { due: Due; to: string }) {
  const tax = due.period_ends_on ? tdsOn(due.outstanding, tdsPercent) : 0;
  const amount = due.outstanding - tax;
  const note = `${paymentCode(tenancy)} ${due.period_ends_on ? "Rent" : "Charge"} ${formatMonth(due.due_on)}`;
  const link = upiLink({ to, name: tenancy.landlord_name, amount, note });
  return (
    <Dialog
      title={`Pay ${rupees(amount)} by UPI`}
      description="It shows here once the landlord records it."
      trigger={
        <IconButton
          label={`Pay the due of ${formatDay(due.due_on)} by UPI`}
          icon={QrCode}
        />
      }
    >
      {() => (
        <div className="space-y-4">
          <img
            src={`data:image/svg+xml,${encodeURIComponent(renderSVG(link, { border: 4 }))}`}
            alt="QR code for a UPI app"
            className="mx-auto size-56 rounded-xl"
          />
          <Facts
            facts={{
              To: joinParts([tenancy.landlord_name, to]),
              Due: rupees(due.outstanding),
              [`Tax to deduct, at ${String(tdsPercent)}%`]:
                tax > 0 && rupees(-tax),
              Note: note,
            }}
          />
          <ButtonLink to={link} reloadDocument className="w-full">
            Open a UPI app
          </ButtonLink>
        </div>
      )}
    </Dialog>
  );
}

function Standing({ due }: { due: Due }) {
  if (due.outstanding === 0) return <Badge tone="good">Paid</Badge>;
  if (due.due_on > today())
    return <Badge tone="info">Due {relativeDay(due.due_on)}</Badge>;
  return (
    <Badge tone="bad">
      {due.outstanding < due.amount
        ? `${rupees(due.outstanding)} left`
        : "Unpaid"}
    </Badge>
  );
}

export function DuesPanel({ dues, ...props }: Props & { dues: Due[] }) {
  const to = props.tenancy.landlord_upi_id;
  const latestFirst = dues.toReversed();
  const lastUnpaid = latestFirst.findLastIndex((due) => due.outstanding > 0);
  return (
    <Panel title="Monthly dues">
      <RecentRows empty="No rent has fallen due yet." atLeast={lastUnpaid + 1}>
        {latestFirst.map((due) => (
          <Row
            key={due.due_key}
            title={rupees(due.amount)}
            detail={
              due.period_ends_on
                ? formatPeriod(due.due_on, due.period_ends_on)
                : joinParts([formatDay(due.due_on), due.note])
            }
          >
            {to && due.outstanding > 0 && (
              <PayByUpi due={due} to={to} {...props} />
            )}
            <Standing due={due} />
          </Row>
        ))}
      </RecentRows>
      {!to && lastUnpaid >= 0 && (
        <p className="text-xs text-muted">
          Each due gets a UPI link and QR code once the owner adds a UPI ID in
          Settings.
        </p>
      )}
    </Panel>
  );
}
