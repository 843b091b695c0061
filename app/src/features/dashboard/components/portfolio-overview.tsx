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
import { tenancyPath, useTenancies, type Tenancy } from "@/api/tenancies";
import { useProperties, type Property } from "@/api/properties";
import { CashFlowChart } from "@/components/cash-flow-chart";
import { NoProperties } from "@/components/no-properties";
import { Deadline } from "@/components/ui/deadline";
import { Loaded } from "@/components/ui/loaded";
import { Panel } from "@/components/ui/panel";
import { Row, Rows } from "@/components/ui/rows";
import { ShareBars } from "@/components/ui/share-bars";
import { Stat } from "@/components/ui/stat";
import { cityName } from "@/lib/cities";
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
  tenancies,
}: {
  properties: Property[];
  tenancies: Tenancy[];
}) {
  const summary = summarise(properties);
  const late = inArrears(tenancies);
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
        value={rupees(sumOf(late, (tenancy) => tenancy.arrears))}
        note={count(late.length, "lease")}
        alarming={late.length > 0}
      />
      <Stat
        label="Expiring"
        icon={CalendarClock}
        value={count(expiring(tenancies).length, "lease")}
        note={`Within ${String(NOTICE_DAYS)} days`}
      />
    </div>
  );
}

function ValueByCity({ properties }: { properties: Property[] }) {
  const cities = [...new Set(properties.map(({ city }) => cityName(city)))]
    .map((label) => ({
      label,
      amount: sumOf(
        properties.filter(({ city }) => cityName(city) === label),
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

function TenancyPanel({
  title,
  empty,
  tenancies,
  aside,
}: {
  title: string;
  empty: string;
  tenancies: Tenancy[];
  aside: (tenancy: Tenancy) => ReactNode;
}) {
  return (
    <Panel title={title}>
      <Rows empty={empty}>
        {tenancies.map((tenancy) => (
          <Row
            key={tenancy.id}
            title={tenancy.tenant_name}
            detail={tenancy.property_name}
            to={tenancyPath(tenancy)}
          >
            {aside(tenancy)}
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
        tenancies: useTenancies(),
        months: useMonthlyCashFlow(lastTwelveMonths()),
      }}
    >
      {({ properties, tenancies, months }) =>
        properties.length === 0 ? (
          <NoProperties />
        ) : (
          <div className="space-y-4">
            <Figures properties={properties} tenancies={tenancies} />
            <div className="grid grid-cols-1 gap-4 xl:grid-cols-3">
              <Panel
                title="Cash flow"
                description={`${rupees(sumOf(months, (month) => month.income - month.expenses))} net in the last twelve months`}
                className="xl:col-span-2"
              >
                <CashFlowChart months={months} />
              </Panel>
              <ValueByCity properties={properties} />
              <TenancyPanel
                title="Rent overdue"
                empty="Everyone has paid."
                tenancies={inArrears(tenancies)}
                aside={(tenancy) => (
                  <span className="text-bad">{rupees(tenancy.arrears)}</span>
                )}
              />
              <TenancyPanel
                title="Leases ending soon"
                empty="None ends soon."
                tenancies={expiring(tenancies)}
                aside={(tenancy) => (
                  <Deadline day={tenancy.ends_on} passed="Ended" />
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
