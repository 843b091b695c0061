import { BookText, Download } from "lucide-react";
import { usePropertyTotals } from "@/api/cash-flow";
import { useProfile } from "@/api/profile";
import { useProperties } from "@/api/properties";
import { useRules } from "@/api/rules";
import { useTenancies } from "@/api/tenancies";
import { Paper, PaperTable } from "@/components/paper";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { Loaded } from "@/components/ui/loaded";
import { keysOf, ledgerCategories } from "@/config/labels";
import { useAction } from "@/hooks/use-action";
import {
  financialYear,
  financialYearLabel,
  formatDay,
  formatPeriod,
} from "@/lib/dates";
import { rulesOn } from "@/lib/letting-rules";
import { rupees, sumOf } from "@/lib/money";
import { depositChange } from "@/lib/portfolio";
import { joinParts } from "@/lib/wording";
import { exportLedger } from "../api/ledger";
import { useClosedYears, useYearBooks } from "../api/years";
import { taxSteps } from "./tax-estimate";

const PAID = ["payment", "cancellation", "deposit"];

/** Named rows of amounts, with each column's total. Rows of zeros are left out. */
function Amounts({
  title,
  headers,
  rows,
}: {
  title: string;
  headers: string[];
  rows: [string, ...number[]][];
}) {
  const used = rows
    .map(([name, ...amounts]) => ({ name, amounts }))
    .filter(({ amounts }) => amounts.some(Boolean));
  const totals = headers
    .slice(1)
    .map((_, column) => sumOf(used, ({ amounts }) => amounts[column] ?? 0));
  return (
    <PaperTable
      title={title}
      headers={headers}
      figures={totals.length}
      rows={used.map(({ name, amounts }) => [name, ...amounts.map(rupees)])}
      total={["Total", ...totals.map(rupees)]}
    />
  );
}

function total(rows: { amount: number }[]): number {
  return sumOf(rows, ({ amount }) => amount);
}

function Pack({ year }: { year: number }) {
  const period = financialYear(year);
  const { full_name, pan } = useProfile();
  const queries = {
    books: useYearBooks(year),
    totals: usePropertyTotals(period),
    properties: useProperties(),
    tenancies: useTenancies(),
    rules: useRules(),
    closedYears: useClosedYears(),
  };
  return (
    <Loaded queries={queries}>
      {({
        books: { lines, receipts, entries, deposits },
        totals,
        properties,
        tenancies,
        rules,
        closedYears,
      }) => {
        const closed = closedYears.find((each) => each.year === year);
        return (
          <Paper
            title={`Accounts for ${financialYearLabel(year)}`}
            aside={
              closed
                ? `Closed on ${formatDay(closed.closed_on)}`
                : "Not yet closed"
            }
          >
            <p>
              <strong>
                {joinParts([full_name, pan && `PAN ${pan}`], ", ")}
              </strong>
              , {formatPeriod(period.from, period.to)}. Income counts when it is
              received, and includes the tax that tenants deducted.
            </p>
            <Amounts
              title="Income and expenses"
              headers={["Category", "Income", "Expenses"]}
              rows={keysOf(ledgerCategories).map((category) => {
                const own = lines.filter((line) => line.category === category);
                return [
                  ledgerCategories[category],
                  total(own.filter((line) => line.is_income)),
                  total(own.filter((line) => !line.is_income)),
                ];
              })}
            />
            <Amounts
              title="By property"
              headers={[
                "Property",
                "Rent",
                "Other income",
                "Municipal tax",
                "Loan interest",
                "Other expenses",
                "Tax deducted",
              ]}
              rows={properties.flatMap(({ id, name }) =>
                totals
                  .filter((row) => row.property_id === id)
                  .map((row): [string, ...number[]] => [
                    name,
                    row.rent,
                    row.income - row.rent,
                    row.property_tax,
                    row.loan_interest,
                    row.expenses - row.property_tax - row.loan_interest,
                    row.tax_deducted,
                  ]),
              )}
            />
            <PaperTable
              title="Tax estimate"
              headers={["Income from house property", "Amount"]}
              figures={1}
              rows={Object.entries(taxSteps(totals, rulesOn(rules, period.to)))}
            />
            <p className="text-xs">
              The estimate deducts a property's municipal tax only up to its
              rent.
            </p>
            <Amounts
              title="Tenants"
              headers={[
                "Tenant",
                "Owed at start",
                "Charged",
                "Paid",
                "Owed at end",
                "Deposit at end",
              ]}
              rows={tenancies
                .toSorted((a, b) => a.tenant_name.localeCompare(b.tenant_name))
                .map(({ id, tenant_name, property_name }) => {
                  const own = entries.filter(
                    (entry) => entry.tenancy_id === id,
                  );
                  const during = own.filter(
                    (entry) => entry.entered_on >= period.from,
                  );
                  return [
                    `${tenant_name}, ${property_name}`,
                    total(own) - total(during),
                    total(during.filter(({ kind }) => !PAID.includes(kind))),
                    -total(during.filter(({ kind }) => PAID.includes(kind))),
                    total(own),
                    sumOf(
                      deposits.filter((entry) => entry.tenancy_id === id),
                      depositChange,
                    ),
                  ];
                })}
            />
            <PaperTable
              title="Receipts"
              headers={["No.", "Date", "Tenant", "Amount", "Tax deducted"]}
              figures={2}
              rows={receipts
                .toSorted((a, b) => a.number - b.number)
                .map(({ cancelled_on, ...receipt }) => [
                  String(receipt.number),
                  formatDay(receipt.paid_on),
                  // One cancelled after the year closed still counts in it.
                  receipt.tenant_name +
                    (cancelled_on && cancelled_on <= period.to
                      ? " (cancelled)"
                      : ""),
                  rupees(receipt.amount),
                  rupees(receipt.tax_deducted),
                ])}
            />
          </Paper>
        );
      }}
    </Loaded>
  );
}

export function YearPack({ year }: { year: number }) {
  const download = useAction(() =>
    exportLedger({ period: financialYear(year) }),
  );
  return (
    <Dialog
      title="Year pack"
      description="For your accountant."
      wide
      trigger={
        <Button variant="secondary" icon={BookText}>
          Year pack
        </Button>
      }
    >
      {() => (
        <>
          <Button
            variant="secondary"
            icon={Download}
            className="mb-2 w-full print:hidden"
            disabled={download.isPending}
            onClick={() => {
              download.mutate();
            }}
          >
            Every ledger line as CSV
          </Button>
          <Pack year={year} />
        </>
      )}
    </Dialog>
  );
}
