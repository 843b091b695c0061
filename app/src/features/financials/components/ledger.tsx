import { Wallet } from "lucide-react";
import { useState } from "react";
import { useMonthlyCashFlow } from "@/api/cash-flow";
import type { LedgerFilter, LedgerLine } from "@/api/ledger";
import { deleteRecord } from "@/api/records";
import { Reversal } from "@/components/reversal";
import { Badge } from "@/components/ui/badge";
import { ConfirmDelete } from "@/components/ui/confirm-delete";
import { Empty } from "@/components/ui/empty";
import { Loaded } from "@/components/ui/loaded";
import { Pager } from "@/components/ui/pager";
import { Titled } from "@/components/ui/rows";
import { Stat, StatRow } from "@/components/ui/stat";
import { Table, type Column } from "@/components/ui/table";
import { ledgerCategories } from "@/config/labels";
import { financialYearOf, formatDay } from "@/lib/dates";
import { rupees, sumOf } from "@/lib/money";
import { PAGE_SIZE, reverseEntry, useLedgerPage } from "../api/ledger";
import { useClosedYears } from "../api/years";
import { EditEntry } from "./entry-form";

/** A closed year's entry can only be reversed. Payments and repairs are changed where they were recorded. */
function Actions({ line }: { line: LedgerLine }) {
  const closed = useClosedYears().data?.some(
    ({ owner_id, year }) =>
      owner_id === line.owner_id && year >= financialYearOf(line.entered_on),
  );
  const name = `the entry of ${rupees(line.amount)}`;
  const isReversal = line.amount < 0;
  if (closed)
    return (
      !isReversal && (
        <Reversal
          name={name}
          reverse={(reason) => reverseEntry(line, reason)}
        />
      )
    );
  return (
    <div>
      {!isReversal && <EditEntry line={line} />}
      <ConfirmDelete
        name={name}
        onConfirm={() => deleteRecord("ledger_entries", line.id)}
      />
    </div>
  );
}

const columns: Column<LedgerLine>[] = [
  {
    header: "Property",
    cell: (line) => (
      <Titled
        title={line.property_name}
        detail={line.note}
        to={`/properties/${line.property_id}`}
      />
    ),
  },
  { header: "Date", cell: (line) => formatDay(line.entered_on) },
  {
    header: "Category",
    cell: (line) => (
      <Badge tone={line.is_income ? "good" : "neutral"}>
        {ledgerCategories[line.category]}
      </Badge>
    ),
  },
  {
    header: "Amount",
    end: true,
    cell: (line) => {
      const net = line.is_income ? line.amount : -line.amount;
      return net > 0 ? (
        <span className="text-good">+{rupees(net)}</span>
      ) : (
        rupees(net)
      );
    },
  },
  {
    header: "Actions",
    end: true,
    cell: (line) => line.source === "entry" && <Actions line={line} />,
  },
];

export function Ledger({ filter }: { filter: LedgerFilter }) {
  const [page, setPage] = useState(1);
  const ledger = useLedgerPage(filter, page);
  const months = useMonthlyCashFlow(filter.period, filter.propertyId);
  // Deleting lines, here or elsewhere, can leave this page past the end.
  if (page > 1 && !ledger.isPlaceholderData && ledger.data?.lines.length === 0)
    setPage(page - 1);

  return (
    <Loaded queries={{ ledger, months }}>
      {({ ledger: { lines, total }, months }) => (
        <>
          <StatRow columns={3}>
            <Stat
              label="Income"
              value={rupees(sumOf(months, (month) => month.income))}
            />
            <Stat
              label="Expenses"
              value={rupees(sumOf(months, (month) => month.expenses))}
            />
            <Stat
              label="Net"
              value={rupees(
                sumOf(months, (month) => month.income - month.expenses),
              )}
            />
          </StatRow>
          {total === 0 ? (
            <Empty icon={Wallet} title="Nothing in the ledger for this year" />
          ) : (
            <Table
              label="Ledger"
              columns={columns}
              rows={lines}
              rowKey={(line) => line.id}
            />
          )}
          <Pager
            page={page}
            pageSize={PAGE_SIZE}
            total={total}
            onChange={setPage}
          />
        </>
      )}
    </Loaded>
  );
}
