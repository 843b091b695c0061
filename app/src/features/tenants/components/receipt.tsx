import { Printer, ReceiptText } from "lucide-react";
import type { Lease } from "@/api/leases";
import { Button, IconButton } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { paymentMethods } from "@/config/labels";
import { formatDay, formatPeriod } from "@/lib/dates";
import { rulesOn, type Rule } from "@/lib/letting-rules";
import { rupees } from "@/lib/money";
import { joinParts } from "@/lib/wording";
import type { Due, Payment } from "../api/payments";

type Props = {
  lease: Lease;
  payment: Payment & { covers: Due[] };
  rules: Rule[];
};

function Paper({ lease, payment, rules }: Props) {
  const rule = rulesOn(rules, payment.paid_on);
  const needsPan = lease.monthly_rent * 12 > rule("receipt_pan_yearly_rent");
  const needsStamp =
    payment.method === "cash" && payment.amount > rule("revenue_stamp_cash");
  const [first, last] = [payment.covers.at(0), payment.covers.at(-1)];
  const purpose =
    first && last
      ? `towards the rent for ${formatPeriod(first.due_on, last.period_ends_on)}`
      : "as rent in advance";

  return (
    <article className="space-y-5 rounded-xl bg-white p-6 text-sm leading-relaxed text-neutral-900">
      <div className="flex items-start justify-between gap-4 border-b border-neutral-300 pb-4">
        <h3 className="font-display text-2xl font-semibold">Rent receipt</h3>
        <p className="text-right">
          No. {payment.receipt_number}
          <br />
          {formatDay(payment.paid_on)}
        </p>
      </div>
      <p>
        Received <strong>{rupees(payment.amount)}</strong> from{" "}
        <strong>{lease.tenant_name}</strong> {purpose}, for{" "}
        {lease.property_name}, {lease.property_address}.
      </p>
      <p>
        Paid by:{" "}
        {joinParts([paymentMethods[payment.method], payment.reference], ", ")}.
        {payment.tax_deducted > 0 &&
          ` Includes ${rupees(payment.tax_deducted)} of tax deducted at source.`}
      </p>
      <div className="flex items-end justify-between gap-4 pt-4">
        <p>
          Landlord: <strong>{lease.landlord_name}</strong>
          {needsPan && (
            <>
              <br />
              PAN: {lease.landlord_pan ?? "______________"}
            </>
          )}
        </p>
        <div className="w-32 shrink-0 space-y-2 text-center text-xs">
          {needsStamp && (
            <p className="mx-auto grid size-20 place-items-center border border-dashed border-neutral-500">
              Affix revenue stamp
            </p>
          )}
          <p className="border-t border-neutral-500 pt-1">Signature</p>
        </div>
      </div>
    </article>
  );
}

export function Receipt(props: Props) {
  const name = `Receipt ${String(props.payment.receipt_number)}`;
  return (
    <Dialog
      title={name}
      trigger={<IconButton label={name} icon={ReceiptText} />}
    >
      {() => (
        <>
          <Paper {...props} />
          <Button
            icon={Printer}
            className="mt-5 w-full print:hidden"
            onClick={() => {
              window.print();
            }}
          >
            Print
          </Button>
        </>
      )}
    </Dialog>
  );
}
