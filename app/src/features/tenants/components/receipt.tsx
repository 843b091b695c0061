import { ReceiptText } from "lucide-react";
import type { Receipt } from "@/api/receipts";
import { Paper } from "@/components/paper";
import { IconButton } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { paymentMethods } from "@/config/labels";
import { formatDay, formatPeriod } from "@/lib/dates";
import { rupees } from "@/lib/money";
import { joinParts } from "@/lib/wording";

function purposeOf({ covers_from, covers_to, covers_other }: Receipt): string {
  const rent =
    covers_from &&
    covers_to &&
    `the rent for ${formatPeriod(covers_from, covers_to)}`;
  const covered = joinParts([rent, covers_other], " and ");
  return covered ? `towards ${covered}` : "as rent in advance";
}

/** All of it comes from the stored receipt, so it reads as it did when issued. */
export function ReceiptDialog({ receipt }: { receipt: Receipt }) {
  const name = `Receipt ${String(receipt.number)}`;
  return (
    <Dialog
      title={name}
      trigger={<IconButton label={name} icon={ReceiptText} />}
    >
      {() => (
        <Paper
          title="Rent receipt"
          aside={
            <>
              No. {receipt.number}
              <br />
              {formatDay(receipt.paid_on)}
            </>
          }
        >
          {receipt.cancelled_on && (
            <p className="border-2 border-red-800 p-2 font-semibold text-red-800">
              Cancelled: {receipt.cancelled_because}
            </p>
          )}
          <p>
            Received <strong>{rupees(receipt.amount)}</strong> from{" "}
            <strong>{receipt.tenant_name}</strong> {purposeOf(receipt)}, for{" "}
            {receipt.property}.
          </p>
          <p>
            Paid by:{" "}
            {joinParts(
              [paymentMethods[receipt.method], receipt.reference],
              ", ",
            )}
            .
            {receipt.tax_deducted > 0 &&
              ` Includes ${rupees(receipt.tax_deducted)} of tax deducted at source.`}
          </p>
          <div className="flex items-end justify-between gap-4 pt-4">
            <p>
              Landlord: <strong>{receipt.landlord_name}</strong>
              {receipt.needs_pan && (
                <>
                  <br />
                  PAN: {receipt.landlord_pan ?? "______________"}
                </>
              )}
            </p>
            <div className="w-32 shrink-0 space-y-2 text-center text-xs">
              {receipt.needs_stamp && (
                <p className="mx-auto grid size-20 place-items-center border border-dashed border-neutral-500">
                  Affix revenue stamp
                </p>
              )}
              <p className="border-t border-neutral-500 pt-1">Signature</p>
            </div>
          </div>
        </Paper>
      )}
    </Dialog>
  );
}
