/** What can be said about a user's records, one function to a subject. */
import { isOpen } from "@/api/deals";
import { leasePath } from "@/api/leases";
import type { Property } from "@/api/properties";
import { dealStages } from "@/config/labels";
import { daysUntil, formatDay } from "@/lib/dates";
import { percent, rupees, shortRupees, sumOf } from "@/lib/money";
import {
  depositHeld,
  expiring,
  grossYield,
  inArrears,
  NOTICE_DAYS,
  summarise,
  valueOf,
} from "@/lib/portfolio";
import { count } from "@/lib/wording";
import type { Records } from "./api/records";

export type RecordLink = { label: string; to: string };

/** A finding with no links found nothing. */
export type Finding = { text: string; links: RecordLink[] };

const SOON = `the next ${String(NOTICE_DAYS)} days`;

function finding<Item>(
  items: Item[],
  none: string,
  some: string,
  link: (item: Item) => RecordLink,
): Finding {
  return { text: items.length > 0 ? some : none, links: items.map(link) };
}

export function propertyLink(property: Property, detail: string): RecordLink {
  return {
    label: `${property.name}: ${detail}`,
    to: `/properties/${property.id}`,
  };
}

export function arrears({ leases }: Records): Finding {
  const late = inArrears(leases);
  return finding(
    late,
    "No rent is overdue.",
    `${rupees(sumOf(late, (lease) => lease.arrears))} is overdue on ${count(late.length, "lease")}.`,
    (lease) => ({
      label: `${lease.tenant_name}: ${rupees(lease.arrears)}`,
      to: leasePath(lease),
    }),
  );
}

export function leaseEnds({ leases }: Records): Finding {
  const ending = expiring(leases);
  return finding(
    ending,
    `No lease ends in ${SOON}.`,
    `${count(ending.length, "lease ends", "leases end")} in ${SOON}.`,
    (lease) => ({
      label: `${lease.tenant_name}: ${formatDay(lease.ends_on)}`,
      to: leasePath(lease),
    }),
  );
}

export function currentRent({ leases }: Records): Finding {
  const active = leases.filter(({ status }) => status === "active");
  return finding(
    active,
    "No lease is running.",
    `Rent is ${rupees(sumOf(active, (lease) => lease.monthly_rent))} a month on ${count(active.length, "running lease")}.`,
    (lease) => ({
      label: `${lease.tenant_name}: ${rupees(lease.monthly_rent)} until ${formatDay(lease.ends_on)}`,
      to: leasePath(lease),
    }),
  );
}

export function deposits({ leases }: Records): Finding {
  const held = leases.filter((lease) => depositHeld(lease) > 0);
  return finding(
    held,
    "No deposit is held.",
    `${rupees(sumOf(held, depositHeld))} is held in deposits.`,
    (lease) => ({
      label: `${lease.tenant_name}: ${rupees(depositHeld(lease))}`,
      to: leasePath(lease),
    }),
  );
}

export function vacancies({ properties }: Records): Finding {
  const vacant = properties.filter(({ tenant_name }) => tenant_name === null);
  return finding(
    vacant,
    "No property is vacant.",
    `${count(vacant.length, "property is", "properties are")} vacant, out of ${String(properties.length)}.`,
    (property) => propertyLink(property, property.city),
  );
}

export function worth({ properties }: Records): Finding {
  const { value, invested } = summarise(properties);
  return finding(
    properties.toSorted((a, b) => valueOf(b) - valueOf(a)),
    "There are no properties to value.",
    `${count(properties.length, "property is", "properties are")} worth ${shortRupees(value)}, against ${shortRupees(invested)} invested.`,
    (property) => propertyLink(property, shortRupees(valueOf(property))),
  );
}

export function yields({ properties }: Records): Finding {
  const ranked = properties
    .filter(({ cost, monthly_rent }) => cost > 0 && monthly_rent > 0)
    .sort((a, b) => b.monthly_rent / b.cost - a.monthly_rent / a.cost);
  const named = (property?: Property): string =>
    property ? `${property.name} (${percent(grossYield([property]))})` : "";
  const range =
    ranked.length > 1
      ? ` Among those let, the best is ${named(ranked[0])} and the lowest ${named(ranked.at(-1))}.`
      : "";
  return finding(
    ranked,
    "A yield needs a purchase price and a running lease.",
    `Gross yield is ${percent(grossYield(properties))}.${range}`,
    (property) => propertyLink(property, percent(grossYield([property]))),
  );
}

export function repairs({ requests }: Records): Finding {
  const open = requests.filter(({ status }) => status !== "resolved");
  return finding(
    open,
    "No repair is waiting.",
    `${count(open.length, "repair is", "repairs are")} not yet resolved.`,
    ({ title }) => ({ label: title, to: "/maintenance" }),
  );
}

export function deadlines({ duties }: Records): Finding {
  const near = duties.filter(
    (duty) => !duty.completed_on && daysUntil(duty.due_on) <= NOTICE_DAYS,
  );
  return finding(
    near,
    `No legal duty falls due in ${SOON}.`,
    `${count(near.length, "legal duty is", "legal duties are")} overdue or due in ${SOON}.`,
    (duty) => ({
      label: `${duty.title}, ${duty.properties.name}: ${formatDay(duty.due_on)}`,
      to: "/legal-compliance",
    }),
  );
}

export function papers({ documents }: Records): Finding {
  const lapsing = documents.filter(
    ({ expires_on }) => expires_on && daysUntil(expires_on) <= NOTICE_DAYS,
  );
  return finding(
    lapsing,
    `No document expires in ${SOON}.`,
    `${count(lapsing.length, "document has", "documents have")} expired or will in ${SOON}.`,
    ({ title }) => ({ label: title, to: "/documents" }),
  );
}

export function pipeline({ deals }: Records): Finding {
  const open = deals.filter(isOpen);
  return finding(
    open,
    "No deal is open.",
    `${count(open.length, "deal is", "deals are")} open, worth ${shortRupees(sumOf(open, (deal) => deal.value))}.`,
    (deal) => ({
      label: `${deal.title}: ${dealStages[deal.stage]}`,
      to: "/deal-management",
    }),
  );
}

/** The findings that call for a look, with the ones that the dashboard shows elsewhere last. */
export function insights(records: Records): Finding[] {
  return [vacancies, deadlines, repairs, papers, yields, arrears, leaseEnds]
    .map((find) => find(records))
    .filter(({ links }) => links.length > 0);
}
