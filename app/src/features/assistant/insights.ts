/** What calls for a look, with what the dashboard shows elsewhere last. */
import { tenancyPath } from "@/api/tenancies";
import { daysUntil, formatDay } from "@/lib/dates";
import { percent, rupees, sumOf } from "@/lib/money";
import { expiring, grossYield, inArrears, NOTICE_DAYS } from "@/lib/portfolio";
import { count } from "@/lib/wording";
import type { Records } from "./api/records";
import type { RecordLink } from "./listing";

const SOON = `the next ${String(NOTICE_DAYS)} days`;

type Insight = { text: string; link: RecordLink };

/** Links to the first of the items, and is nothing if there are none. */
function about<Item>(
  [first]: Item[],
  text: string,
  link: (item: Item) => RecordLink,
): Insight[] {
  return first ? [{ text, link: link(first) }] : [];
}

export function insights({
  properties,
  tenancies,
  requests,
  duties,
  documents,
}: Records): Insight[] {
  const vacant = properties.filter(({ tenant_name }) => tenant_name === null);
  const near = duties.filter(
    ({ completed_on, due_on }) =>
      !completed_on && daysUntil(due_on) <= NOTICE_DAYS,
  );
  const waiting = requests.filter(({ status }) => status !== "resolved");
  const lapsing = documents.filter(
    ({ expires_on }) => expires_on && daysUntil(expires_on) <= NOTICE_DAYS,
  );
  const earning = properties
    .filter(({ cost, monthly_rent }) => cost > 0 && monthly_rent > 0)
    .sort((a, b) => b.monthly_rent / b.cost - a.monthly_rent / a.cost);
  const [late, ending] = [inArrears(tenancies), expiring(tenancies)];
  return [
    about(
      vacant,
      `${count(vacant.length, "property is", "properties are")} vacant, out of ${String(properties.length)}.`,
      ({ id, name, city }) => ({
        label: `${name}: ${city}`,
        to: `/properties/${id}`,
      }),
    ),
    about(
      near,
      `${count(near.length, "legal duty is", "legal duties are")} overdue or due in ${SOON}.`,
      (duty) => ({
        label: `${duty.title}, ${duty.properties.name}: ${formatDay(duty.due_on)}`,
        to: "/legal-compliance",
      }),
    ),
    about(
      waiting,
      `${count(waiting.length, "repair is", "repairs are")} not yet resolved.`,
      ({ title }) => ({ label: title, to: "/maintenance" }),
    ),
    about(
      lapsing,
      `${count(lapsing.length, "document has", "documents have")} expired or will in ${SOON}.`,
      ({ title }) => ({ label: title, to: "/documents" }),
    ),
    about(
      earning,
      `Gross yield is ${percent(grossYield(properties))}.`,
      (best) => ({
        label: `The best is ${best.name}: ${percent(grossYield([best]))}`,
        to: `/properties/${best.id}`,
      }),
    ),
    about(
      late,
      `${rupees(sumOf(late, ({ arrears }) => arrears))} is overdue on ${count(late.length, "lease")}.`,
      (tenancy) => ({
        label: `${tenancy.tenant_name}: ${rupees(tenancy.arrears)}`,
        to: tenancyPath(tenancy),
      }),
    ),
    about(
      ending,
      `${count(ending.length, "lease ends", "leases end")} in ${SOON}.`,
      (tenancy) => ({
        label: `${tenancy.tenant_name}: ${formatDay(tenancy.ends_on)}`,
        to: tenancyPath(tenancy),
      }),
    ),
  ].flat();
}
