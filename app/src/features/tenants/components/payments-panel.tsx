import { Pencil, Plus } from "lucide-react";
import * as z from "zod";
import type { Receipt } from "@/api/receipts";
import { createRecord } from "@/api/records";
import type { Tenancy } from "@/api/tenancies";
import { DateField, SelectField, TextField } from "@/components/form/fields";
import { FormDialog } from "@/components/form/form-dialog";
import { Reversal } from "@/components/reversal";
import { Badge } from "@/components/ui/badge";
import { Button, IconButton } from "@/components/ui/button";
import { Panel } from "@/components/ui/panel";
import { RecentRows, Row } from "@/components/ui/rows";
import { keysOf, paymentMethods } from "@/config/labels";
import { formatDay, today } from "@/lib/dates";
import * as field from "@/lib/fields";
import { rupees } from "@/lib/money";
import { cancelPayment, correctPayment } from "../api/account";
import { ReceiptDialog } from "./receipt";

const schema = z
  .object({
    amount: field.positiveAmount,
    tax_deducted: field.amountOrZero,
    paid_on: field.pastDay,
    method: field.oneOf(paymentMethods),
    reference: field.optional(field.text()),
  })
  .refine(({ amount, tax_deducted }) => tax_deducted <= amount, {
    path: ["tax_deducted"],
    message: "This is more than the amount.",
  });
const correctionSchema = schema.safeExtend({ reason: field.text(200) });

function PaymentFields({ tdsPercent }: { tdsPercent: number }) {
  return (
    <>
      <TextField
        name="amount"
        label="Amount"
        hint="Include any tax that the tenant deducted."
      />
      <TextField
        name="tax_deducted"
        label="Tax deducted (TDS)"
        hint={
          tdsPercent > 0
            ? `Usually ${String(tdsPercent)}% for this lease.`
            : "Usually none for this lease."
        }
      />
      <DateField name="paid_on" label="Date paid" />
      <SelectField name="method" label="Method" options={paymentMethods} />
      <TextField name="reference" label="Reference (optional)" wide />
    </>
  );
}

function Corrections({
  receipt,
  tdsPercent,
}: {
  receipt: Receipt;
  tdsPercent: number;
}) {
  const name = `payment ${String(receipt.number)}`;
  return (
    <>
      <FormDialog
        title={`Correct ${name}`}
        description="Its receipt is cancelled, and a new one is issued."
        trigger={<IconButton label={`Correct ${name}`} icon={Pencil} />}
        schema={correctionSchema}
        defaults={{
          ...field.textsOf(keysOf(schema.shape), receipt),
          reason: "",
        }}
        submitLabel="Save correction"
        done="Payment corrected"
        onSubmit={({ reason, ...right }, attempt) =>
          correctPayment(receipt.id, reason, right, attempt)
        }
      >
        <PaymentFields tdsPercent={tdsPercent} />
        <TextField name="reason" label="Reason" wide />
      </FormDialog>
      <Reversal
        name={name}
        reverse={(reason) => cancelPayment(receipt.id, reason)}
      />
    </>
  );
}

type Props = {
  tenancy: Tenancy;
  receipts: Receipt[];
  tdsPercent: number;
  editable: boolean;
};

export function PaymentsPanel({
  tenancy,
  receipts,
  tdsPercent,
  editable,
}: Props) {
  return (
    <Panel
      title="Payments"
      action={
        editable && (
          <FormDialog
            title="Record a payment"
            description="It settles the oldest dues first. A part payment is fine."
            trigger={
              <Button size="small" icon={Plus}>
                Record payment
              </Button>
            }
            schema={schema}
            defaults={{
              amount: String(tenancy.arrears || tenancy.monthly_rent),
              tax_deducted: "",
              paid_on: today(),
              method: "upi",
              reference: "",
            }}
            submitLabel="Save payment"
            done="Payment recorded"
            onSubmit={(payment, attempt) =>
              createRecord(
                "rent_payments",
                { ...payment, lease_id: tenancy.lease_id },
                attempt,
              )
            }
          >
            <PaymentFields tdsPercent={tdsPercent} />
          </FormDialog>
        )
      }
    >
      <RecentRows empty="No payments yet.">
        {receipts.toReversed().map((receipt) => (
          <Row
            key={receipt.id}
            title={rupees(receipt.amount)}
            detail={`${formatDay(receipt.paid_on)} · ${paymentMethods[receipt.method]}`}
          >
            {receipt.cancelled_on ? (
              <Badge>Cancelled</Badge>
            ) : (
              receipt.paid_on > today() && (
                <Badge tone="info">Not yet counted</Badge>
              )
            )}
            <div className="flex">
              <ReceiptDialog receipt={receipt} />
              {editable && !receipt.cancelled_on && (
                <Corrections receipt={receipt} tdsPercent={tdsPercent} />
              )}
            </div>
          </Row>
        ))}
      </RecentRows>
    </Panel>
  );
}
