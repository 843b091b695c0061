import { useMonthlyCashFlow, usePropertyTotals } from "@/api/cash-flow";
import type { Property } from "@/api/properties";
import { useRules } from "@/api/rules";
import { CashFlowChart } from "@/components/cash-flow-chart";
import { Loaded } from "@/components/ui/loaded";
import { Notice } from "@/components/ui/notice";
import { Panel } from "@/components/ui/panel";
import { Titled } from "@/components/ui/rows";
import { Stat, StatRow } from "@/components/ui/stat";
import { Table, type Column } from "@/components/ui/table";
import { useUser } from "@/lib/auth";
import { financialYear, today } from "@/lib/dates";
import { rulesOn } from "@/lib/letting-rules";
import { percent, rupees, shortRupees } from "@/lib/money";
import { useDailyCashFlow } from "../api/daily-cash-flow";
import { useYearCosts } from "../api/years";
import {
  belongingTo,
  returnSincePurchase,
  whyNoReturn,
  yearOf,
} from "../performance";
import { TaxEstimate } from "./tax-estimate";

type Line = ReturnType<typeof yearOf> & {
  property: Property;
  cost: number;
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
    cell: (line) => shortRupees(line.cost),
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
  year,
}: {
  properties: Property[];
  year: number;
}) {
  const period = financialYear(year);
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
        costs: useYearCosts(year),
        rules: useRules(),
      }}
    >
      {({ totals, months, flows, costs, rules }) => {
        const whole = yearOf(costs, totals);
        const lines = properties.map((property) => {
          const held = belongingTo([property], costs);
          return {
            property,
            cost: held[0]?.cost ?? 0,
            ...yearOf(held, belongingTo([property], totals)),
            xirr: returnSincePurchase([property], flows, today()),
          };
        });
        const leftOut = properties.flatMap((property) => {
          const reason = whyNoReturn(property, today());
          return reason ? [`${property.name} (${reason})`] : [];
        });
        return (
          <>
            <StatRow>
              <Stat
                label="Net income"
                value={rupees(whole.income - whole.expenses)}
                note={`After expenses${soFar}`}
              />
              <Stat
                label="Gross yield"
                value={percent(whole.grossYield)}
                note={`Rent over cost${soFar}`}
              />
              <Stat
                label="Net yield"
                value={percent(whole.netYield)}
                note={`After expenses${soFar}`}
              />
              <Stat
                label="XIRR"
                value={percent(returnSincePurchase(properties, flows, today()))}
                note="A year, from purchase to today's value"
              />
            </StatRow>
            {leftOut.length > 0 && (
              <Notice>XIRR leaves out {leftOut.join(", ")}.</Notice>
            )}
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
