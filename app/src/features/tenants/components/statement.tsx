import { ScrollText } from "lucide-react";
import type { Tenancy } from "@/api/tenancies";
import { Paper, PaperTable } from "@/components/paper";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Loaded } from "@/components/ui/loaded";
import { formatDay, formatPeriod, today } from "@/lib/dates";
import { rupees, sumOf } from "@/lib/money";
import { depositChange } from "@/lib/portfolio";
import { useTenancyAccount } from "../api/account";
import { describeDeposit, describeEntry } from "../entry-wording";

/** Each row as date, words, what it adds, what it takes away, and the running total. */
function runningRows<Row extends { entered_on: string }>(
  rows: Row[],
  describe: (row: Row) => string,
  change: (row: Row) => number,
): string[][] {
  return rows.map((row, index) => [
    formatDay(row.entered_on),
    describe(row),
    change(row) > 0 ? rupees(change(row)) : "",
    change(row) < 0 ? rupees(-change(row)) : "",
    rupees(sumOf(rows.slice(0, index + 1), change)),
  ]);
}

function StatementPaper({ tenancy }: { tenancy: Tenancy }) {
  return (
    <Loaded queries={{ account: useTenancyAccount(tenancy.id) }}>
      {({ account: { entries, deposit } }) => {
        const balance = sumOf(entries, ({ amount }) => amount);
        const standing = balance < 0 ? "In credit" : "Owed";
        return (
          <Paper
            title="Statement of account"
            aside={`As on ${formatDay(today())}`}
          >
            <p>
              <strong>{tenancy.tenant_name}</strong>, tenant of{" "}
              {tenancy.property_name}, {tenancy.property_address},{" "}
              {formatPeriod(tenancy.starts_on, tenancy.ends_on)}. Landlord:{" "}
              {tenancy.landlord_name}.{" "}
              <strong>
                {standing}: {rupees(Math.abs(balance))}.
              </strong>
            </p>
            <PaperTable
              title="Rent account"
              headers={["Date", "Entry", "Charged", "Credited", "Balance"]}
              figures={3}
              rows={runningRows(entries, describeEntry, ({ amount }) => amount)}
              total={["", standing, "", "", rupees(Math.abs(balance))]}
            />
            <PaperTable
              title="Deposit account"
              headers={["Date", "Entry", "In", "Out", "Held"]}
              figures={3}
              rows={runningRows(deposit, describeDeposit, depositChange)}
              total={[
                "",
                "Held",
                "",
                "",
                rupees(sumOf(deposit, depositChange)),
              ]}
            />
          </Paper>
        );
      }}
    </Loaded>
  );
}

export function Statement({ tenancy }: { tenancy: Tenancy }) {
  return (
    <Dialog
      title="Statement"
      wide
      trigger={
        <Button variant="secondary" icon={ScrollText}>
          Statement
        </Button>
      }
    >
      {() => <StatementPaper tenancy={tenancy} />}
    </Dialog>
  );
}
