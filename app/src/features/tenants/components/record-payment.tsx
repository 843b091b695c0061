import { Plus } from "lucide-react";
import * as z from "zod";
import type { Lease } from "@/api/leases";
import { DateField, SelectField, TextField } from "@/components/form/fields";
import { Form } from "@/components/form/form";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { paymentMethods } from "@/config/labels";
import { today } from "@/lib/dates";
import * as field from "@/lib/fields";
import { recordPayment } from "../api/payments";

const schema = z
  .object({
    amount: field.positiveAmount,
    tax_deducted: field.amountOrZero,
    paid_on: field.day,
    method: field.oneOf(paymentMethods),
    reference: field.optional(field.text()),
  })
  .refine(({ amount, tax_deducted }) => tax_deducted <= amount, {
    path: ["tax_deducted"],
    message: "This is more than the amount.",
  });

export function RecordPayment({
  lease,
  tdsPercent,
}: {
  lease: Lease;
  tdsPercent: number;
}) {
  const defaults = {
    amount: String(lease.arrears || lease.monthly_rent),
    tax_deducted: "",
    paid_on: today(),
    method: "upi",
    reference: "",
  };
  return (
    <Dialog
      title="Record a payment"
      description="It settles the oldest dues first. A part payment is fine."
      trigger={
        <Button size="small" icon={Plus}>
          Record payment
        </Button>
      }
    >
      {(close) => (
        <Form
          schema={schema}
          defaults={defaults}
          submitLabel="Save payment"
          done="Payment recorded"
          onSubmit={(payment) =>
            recordPayment({ ...payment, lease_id: lease.id })
          }
          onDone={close}
        >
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
        </Form>
      )}
    </Dialog>
  );
}
