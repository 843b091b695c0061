import {
  Building2,
  CalendarClock,
  CircleAlert,
  IndianRupee,
  KeyRound,
  TrendingUp,
} from "lucide-react";
import type { ReactNode } from "react";
import { useMonthlyCashFlow } from "@/api/cash-flow";
import { leasePath, useLeases, type Lease } from "@/api/leases";
import { useProperties, type Property } from "@/api/properties";
import { CashFlowChart } from "@/components/cash-flow-chart";
import { NoProperties } from "@/components/no-properties";
import { Deadline } from "@/components/ui/deadline";
import { Loaded } from "@/components/ui/loaded";
import { Panel } from "@/components/ui/panel";
import { Row, Rows } from "@/components/ui/rows";
import { ShareBars } from "@/components/ui/share-bars";
import { Stat } from "@/components/ui/stat";
import { lastTwelveMonths } from "@/lib/dates";
import { percent, rupees, shortRupees, sumOf } from "@/lib/money";
import {
  expiring,
  inArrears,
  NOTICE_DAYS,
  summarise,
  valueOf,
} from "@/lib/portfolio";
import { count } from "@/lib/wording";

const CITIES_SHOWN = 6;

function Figures({
  properties,
  leases,
}: {
  properties: Property[];
  leases: Lease[];
}) {
  const summary = summarise(properties);
  const late = inArrears(leases);
  return (
    <div className="grid grid-cols-2 gap-3 sm:gap-4 md:grid-cols-3 min-[85rem]:grid-cols-6">
      <Stat
        label="Value"
        icon={Building2}
        value={shortRupees(summary.value)}
        note={`${shortRupees(summary.invested)} invested`}
      />
      <Stat
        label="Monthly rent"
        icon={IndianRupee}
        value={rupees(summary.monthlyRent)}
        note={`${shortRupees(summary.monthlyRent * 12)} a year`}
      />
      <Stat
        label="Gross yield"
        icon={TrendingUp}
        value={percent(summary.grossYield)}
        note="On today's rents"
      />
      <Stat
        label="Occupancy"
        icon={KeyRound}
        value={percent(summary.occupancy, 0)}
        note={`${String(summary.occupied)} of ${String(properties.length)} let`}
      />
      <Stat
        label="Arrears"
        icon={CircleAlert}
        value={rupees(sumOf(late, (lease) => lease.arrears))}
        note={count(late.length, "lease")}
        alarming={late.length > 0}
      />
      <Stat
        label="Expiring"
        icon={CalendarClock}
        value={count(expiring(leases).length, "lease")}
        note={`Within ${String(NOTICE_DAYS)} days`}
      />
    </div>
  );
}

function ValueByCity({ properties }: { properties: Property[] }) {
  const cities = [...new Set(properties.map(({ city }) => city))]
    .map((label) => ({
      label,
      amount: sumOf(
        properties.filter(({ city }) => city === label),
        valueOf,
      ),
    }))
    .sort((a, b) => b.amount - a.amount);
  const rest =
    cities.length > CITIES_SHOWN ? cities.splice(CITIES_SHOWN - 1) : [];
  if (rest.length > 0)
    cities.push({
      label: `${String(rest.length)} other cities`,
      amount: sumOf(rest, ({ amount }) => amount),
    });
  return (
    <Panel title="Value by city">
      <ShareBars shares={cities} />
    </Panel>
  );
}

function LeasePanel({
  title,
  empty,
  leases,
  aside,
}: {
  title: string;
  empty: string;
  leases: Lease[];
  aside: (lease: Lease) => ReactNode;
}) {
  return (
    <Panel title={title}>
      <Rows empty={empty}>
        {leases.map((lease) => (
          <Row
            key={lease.id}
            title={lease.tenant_name}
            detail={lease.property_name}
            to={leasePath(lease)}
          >
            {aside(lease)}
          </Row>
        ))}
      </Rows>
    </Panel>
  );
}

/** `children` is one more panel, to end the last row. */
export function PortfolioOverview({ children }: { children: ReactNode }) {
  return (
    <Loaded
      queries={{
        properties: useProperties(),
        leases: useLeases(),
        months: useMonthlyCashFlow(lastTwelveMonths()),
      }}
    >
      {({ properties, leases, months }) =>
        properties.length === 0 ? (
          <NoProperties />
        ) : (
          <div className="space-y-4">
            <Figures properties={properties} leases={leases} />
            <div className="grid grid-cols-1 gap-4 xl:grid-cols-3">
              <Panel
                title="Cash flow"
                description={`${rupees(sumOf(months, (month) => month.income - month.expenses))} net in the last twelve months`}
                className="xl:col-span-2"
              >
                <CashFlowChart months={months} />
              </Panel>
              <ValueByCity properties={properties} />
              <LeasePanel
                title="Rent overdue"
                empty="Everyone has paid."
                leases={inArrears(leases)}
                aside={(lease) => (
                  <span className="text-bad">{rupees(lease.arrears)}</span>
                )}
              />
              <LeasePanel
                title="Leases ending soon"
                empty="None ends soon."
                leases={expiring(leases)}
                aside={(lease) => (
                  <Deadline day={lease.ends_on} passed="Ended" />
                )}
              />
              {children}
            </div>
          </div>
        )
      }
    </Loaded>
  );
}
