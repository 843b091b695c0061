import { useState } from "react";
import type { Receipt } from "@/api/receipts";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Choice } from "@/components/ui/filters";
import { Titled } from "@/components/ui/rows";
import { Table, type Column } from "@/components/ui/table";
import { useAction } from "@/hooks/use-action";
import { formatDay } from "@/lib/dates";
import { rupees, sumOf } from "@/lib/money";
import { count, joinParts } from "@/lib/wording";
import { recordCredits } from "../api/bank";
import {
  grossOf,
  lookalikeOf,
  matchCredits,
  unexplained,
  type Match,
  type Payer,
} from "../match";
import type { Credit } from "../read-statement";

type Decision = { payer?: Payer; ticked: boolean };
type Line = Match & Decision;

function noteOn({ credit, payer, reason }: Line, others: Receipt[]): string {
  if (!payer) return reason;
  const lookalike = lookalikeOf(credit, payer, others);
  if (lookalike)
    return `Probably in the books already, as receipt ${String(lookalike.number)} of ${formatDay(lookalike.paid_on)}`;
  const { amount, tax_deducted } = grossOf(credit.amount, payer);
  return joinParts([
    reason,
    payer.arrears > 0 ? `Owes ${rupees(payer.arrears)}` : "Owes nothing",
    tax_deducted > 0 &&
      `Settles ${rupees(amount)}, with ${rupees(tax_deducted)} of tax deducted`,
  ]);
}

export function CreditReview({
  credits,
  payers,
  receipts,
}: {
  credits: Credit[];
  payers: Payer[];
  receipts: Receipt[];
}) {
  const [decisions, setDecisions] = useState<
    Record<string, Decision & { reason?: string }>
  >({});
  const save = useAction(recordCredits, "Payments recorded");
  const others = unexplained(credits, receipts);
  const lines = matchCredits(credits, payers, receipts).map((match): Line => ({
    ...match,
    ticked: match.sure,
    ...decisions[match.credit.key],
  }));
  const confirmed = lines.flatMap(({ credit, payer, ticked, imported }) =>
    payer && ticked && !imported ? [{ credit, payer }] : [],
  );
  const names = Object.fromEntries(
    payers.map(({ id, tenant_name, property_name }) => [
      id,
      `${tenant_name}, ${property_name}`,
    ]),
  );

  function decide(
    { credit }: Line,
    decision: Decision & { reason: string },
  ): void {
    setDecisions({ ...decisions, [credit.key]: decision });
  }

  const columns: Column<Line>[] = [
    {
      header: "Credit",
      cell: ({ credit }) => (
        <div className="wrap-anywhere">
          <Titled
            title={`${rupees(credit.amount)} on ${formatDay(credit.day)}`}
            detail={credit.narration}
          />
        </div>
      ),
    },
    {
      header: "From",
      cell: (line) =>
        line.imported ? (
          line.imported.tenant_name
        ) : (
          <div className="min-w-0 space-y-1 md:w-80">
            <Choice<string>
              label={`Tenant for row ${String(line.credit.row)}`}
              className="w-full"
              options={{ "": "Not rent", ...names }}
              value={line.payer?.id ?? ""}
              onChange={(id) => {
                const payer = payers.find((each) => each.id === id);
                decide(line, {
                  payer,
                  reason: "",
                  ticked: !!payer && !lookalikeOf(line.credit, payer, others),
                });
              }}
            />
            <p className="text-xs text-muted">{noteOn(line, others)}</p>
          </div>
        ),
    },
    {
      header: "Record",
      end: true,
      cell: (line) =>
        line.imported ? (
          <Badge tone="good">Receipt {line.imported.number}</Badge>
        ) : (
          <input
            type="checkbox"
            aria-label={`Record row ${String(line.credit.row)}`}
            className="size-6 accent-brand"
            disabled={!line.payer}
            checked={line.ticked}
            onChange={(event) => {
              decide(line, {
                payer: line.payer,
                reason: line.reason,
                ticked: event.target.checked,
              });
            }}
          />
        ),
    },
  ];

  return (
    <>
      <Table
        label="Credits"
        columns={columns}
        rows={lines}
        rowKey={({ credit }) => credit.key}
        empty="No money came in"
      />
      <div className="flex flex-wrap items-center justify-end gap-4 text-sm text-muted">
        {rupees(sumOf(confirmed, ({ credit }) => credit.amount))} ticked
        <Button
          disabled={save.isPending || confirmed.length === 0}
          onClick={() => {
            save.mutate(confirmed);
          }}
        >
          Record {count(confirmed.length, "payment")}
        </Button>
      </div>
    </>
  );
}
