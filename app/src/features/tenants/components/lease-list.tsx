import { useState } from "react";
import { leasePath, type Lease } from "@/api/leases";
import { FilterBar, SearchBox, Segments } from "@/components/ui/filters";
import { Titled } from "@/components/ui/rows";
import { Stat, StatRow } from "@/components/ui/stat";
import { Table, type Column } from "@/components/ui/table";
import { formatPeriod } from "@/lib/dates";
import { rupees, sumOf } from "@/lib/money";
import { depositHeld, inArrears } from "@/lib/portfolio";
import { count, matches } from "@/lib/wording";
import { LeaseStatus } from "./lease-status";

const columns: Column<Lease>[] = [
  {
    header: "Lease",
    cell: (lease) => (
      <Titled
        title={lease.tenant_name}
        detail={lease.property_name}
        to={leasePath(lease)}
      />
    ),
  },
  {
    header: "Term",
    cell: (lease) => formatPeriod(lease.starts_on, lease.ends_on),
  },
  { header: "Rent", end: true, cell: (lease) => rupees(lease.monthly_rent) },
  {
    header: "Deposit held",
    end: true,
    cell: (lease) => rupees(depositHeld(lease)),
  },
  {
    header: "Status",
    end: true,
    cell: (lease) => <LeaseStatus lease={lease} />,
  },
];

const views = { current: "Current", arrears: "In arrears", ended: "Ended" };

export function LeaseList({ leases }: { leases: Lease[] }) {
  const [view, setView] = useState<keyof typeof views>("current");
  const [search, setSearch] = useState("");
  const active = leases.filter((lease) => lease.status === "active");
  const groups = {
    current: leases.filter((lease) => lease.status !== "ended"),
    arrears: inArrears(leases),
    ended: leases.filter((lease) => lease.status === "ended"),
  };
  const shown = groups[view].filter((lease) =>
    matches(search, [lease.tenant_name, lease.property_name]),
  );

  return (
    <>
      <StatRow>
        <Stat label="Running leases" value={String(active.length)} />
        <Stat
          label="Monthly rent"
          value={rupees(sumOf(active, (lease) => lease.monthly_rent))}
        />
        <Stat
          label="Arrears"
          value={rupees(sumOf(leases, (lease) => lease.arrears))}
          note={count(groups.arrears.length, "lease")}
          alarming={groups.arrears.length > 0}
        />
        <Stat
          label="Deposits held"
          value={rupees(sumOf(leases, depositHeld))}
        />
      </StatRow>
      <FilterBar>
        <SearchBox label="Search leases" value={search} onChange={setSearch} />
        <Segments
          label="Show"
          options={views}
          value={view}
          onChange={setView}
        />
      </FilterBar>
      <Table
        label="Leases"
        columns={columns}
        rows={shown}
        rowKey={(lease) => lease.id}
        empty="No leases match"
      />
    </>
  );
}
