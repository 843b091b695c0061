import { useMonthlyCashFlow, usePropertyTotals } from "@/api/cash-flow";
import type { Property } from "@/api/properties";
import { useRules } from "@/api/rules";
import { CashFlowChart } from "@/components/cash-flow-chart";
import { Loaded } from "@/components/ui/loaded";
import { Panel } from "@/components/ui/panel";
import { Titled } from "@/components/ui/rows";
import { Stat, StatRow } from "@/components/ui/stat";
import { Table, type Column } from "@/components/ui/table";
import { useUser } from "@/lib/auth";
import { today, type Period } from "@/lib/dates";
import { rulesOn } from "@/lib/letting-rules";
import { percent, rupees, shortRupees } from "@/lib/money";
import { useDailyCashFlow } from "../api/daily-cash-flow";
import { returnSincePurchase, yearOf } from "../performance";
import { TaxEstimate } from "./tax-estimate";

type Line = ReturnType<typeof yearOf> & {
  property: Property;
  xirr: number | null;
};

const columns: Column<Line>[] = [
  {
    header: "Property",
    cell: ({ property }) => (
      <Titled
        title={property.name}
        detail={property.city}
        to={`/properties/${property.id}`}
      />
    ),
  },
  {
    header: "Cost",
    end: true,
    cell: ({ property }) => shortRupees(property.cost),
  },
  { header: "Income", end: true, cell: (line) => rupees(line.income) },
  { header: "Expenses", end: true, cell: (line) => rupees(line.expenses) },
  {
    header: "Gross yield",
    end: true,
    cell: (line) => percent(line.grossYield),
  },
  { header: "Net yield", end: true, cell: (line) => percent(line.netYield) },
  { header: "XIRR", end: true, cell: (line) => percent(line.xirr) },
];

export function PerformanceReport({
  properties,
  period,
}: {
  properties: Property[];
  period: Period;
}) {
  const userId = useUser().id;
  // A manager's properties belong to different taxpayers.
  const ownsAll = properties.every((property) => property.owner_id === userId);
  const soFar = period.to > today() ? " so far this year" : "";

  return (
    <Loaded
      queries={{
        totals: usePropertyTotals(period),
        months: useMonthlyCashFlow(period),
        flows: useDailyCashFlow(),
        rules: useRules(),
      }}
    >
      {({ totals, months, flows, rules }) => {
        const year = yearOf(properties, totals);
        const lines = properties.map((property) => ({
          property,
          ...yearOf([property], totals),
          xirr: returnSincePurchase([property], flows, today()),
        }));
        return (
          <>
            <StatRow>
              <Stat
                label="Net income"
                value={rupees(year.income - year.expenses)}
                note={`After expenses${soFar}`}
              />
              <Stat
                label="Gross yield"
                value={percent(year.grossYield)}
                note={`Rent over cost${soFar}`}
              />
              <Stat
                label="Net yield"
                value={percent(year.netYield)}
                note={`After expenses${soFar}`}
              />
              <Stat
                label="XIRR"
                value={percent(returnSincePurchase(properties, flows, today()))}
                note="A year, from purchase to today's value"
              />
            </StatRow>
            <div className="grid grid-cols-1 gap-4 xl:grid-cols-3">
              <Panel
                title="Cash flow"
                description="April to March"
                className={ownsAll ? "xl:col-span-2" : "col-span-full"}
              >
                <CashFlowChart months={months} height={340} />
              </Panel>
              {ownsAll && (
                <TaxEstimate totals={totals} rule={rulesOn(rules, period.to)} />
              )}
            </div>
            <Table
              label="Returns by property"
              columns={columns}
              rows={lines.toSorted(
                (a, b) => (b.netYield ?? -1) - (a.netYield ?? -1),
              )}
              rowKey={(line) => line.property.id}
            />
          </>
        );
      }}
    </Loaded>
  );
}
