import { useState } from "react";
import { tenancyPath, type Tenancy } from "@/api/tenancies";
import { FilterBar, SearchBox, Segments } from "@/components/ui/filters";
import { Titled } from "@/components/ui/rows";
import { Stat, StatRow } from "@/components/ui/stat";
import { Table, type Column } from "@/components/ui/table";
import { formatPeriod } from "@/lib/dates";
import { rupees, sumOf } from "@/lib/money";
import { inArrears } from "@/lib/portfolio";
import { count, matches } from "@/lib/wording";
import { TenancyStatus } from "./tenancy-status";

const columns: Column<Tenancy>[] = [
  {
    header: "Lease",
    cell: (tenancy) => (
      <Titled
        title={tenancy.tenant_name}
        detail={tenancy.property_name}
        to={tenancyPath(tenancy)}
      />
    ),
  },
  {
    header: "Term",
    cell: (tenancy) => formatPeriod(tenancy.starts_on, tenancy.ends_on),
  },
  {
    header: "Rent",
    end: true,
    cell: (tenancy) => rupees(tenancy.monthly_rent),
  },
  {
    header: "Deposit held",
    end: true,
    cell: (tenancy) => rupees(tenancy.deposit_held),
  },
  {
    header: "Status",
    end: true,
    cell: (tenancy) => <TenancyStatus tenancy={tenancy} />,
  },
];

const views = { current: "Current", arrears: "In arrears", ended: "Ended" };

export function TenancyList({ tenancies }: { tenancies: Tenancy[] }) {
  const [view, setView] = useState<keyof typeof views>("current");
  const [search, setSearch] = useState("");
  const active = tenancies.filter((tenancy) => tenancy.status === "active");
  const groups = {
    current: tenancies.filter((tenancy) => tenancy.status !== "ended"),
    arrears: inArrears(tenancies),
    ended: tenancies.filter((tenancy) => tenancy.status === "ended"),
  };
  const shown = groups[view].filter((tenancy) =>
    matches(search, [tenancy.tenant_name, tenancy.property_name]),
  );

  return (
    <>
      <StatRow>
        <Stat label="Running leases" value={String(active.length)} />
        <Stat
          label="Monthly rent"
          value={rupees(sumOf(active, (tenancy) => tenancy.monthly_rent))}
        />
        <Stat
          label="Arrears"
          value={rupees(sumOf(tenancies, (tenancy) => tenancy.arrears))}
          note={count(groups.arrears.length, "lease")}
          alarming={groups.arrears.length > 0}
        />
        <Stat
          label="Deposits held"
          value={rupees(sumOf(tenancies, (tenancy) => tenancy.deposit_held))}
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
        rowKey={(tenancy) => tenancy.id}
        empty="No leases match"
      />
    </>
  );
}
