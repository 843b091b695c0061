import { Handshake, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { NavLink } from "react-router";
import { useDeals, type Deal } from "@/api/deals";
import { Page } from "@/components/layouts/page";
import { ButtonLink } from "@/components/ui/button";
import { Empty } from "@/components/ui/empty";
import { Loaded } from "@/components/ui/loaded";

const tabs = {
  "/deal-management": "Pipeline",
  "/deals": "All deals",
  "/deal-management-dashboard": "Summary",
};

type Props = {
  title: string;
  footer?: ReactNode;
  children: (deals: Deal[]) => ReactNode;
};

/** The frame that the three views of deals share. */
export function DealsPage({ title, footer, children }: Props) {
  return (
    <Page
      title={title}
      description="Purchases, sales and lettings, from first lead to close."
      actions={
        <ButtonLink to="/new-deal" icon={Plus}>
          New deal
        </ButtonLink>
      }
    >
      <nav aria-label="Deal views" className="flex gap-6 border-b">
        {Object.entries(tabs).map(([to, label]) => (
          <NavLink
            key={to}
            to={to}
            className="-mb-px border-b-2 border-transparent pb-3 text-sm font-medium text-muted hover:text-ink aria-[current]:border-brand aria-[current]:text-ink"
          >
            {label}
          </NavLink>
        ))}
      </nav>
      <Loaded queries={{ deals: useDeals() }}>
        {({ deals }) =>
          deals.length > 0 ? (
            children(deals)
          ) : (
            <Empty icon={Handshake} title="No deals yet">
              Add one, or start from an enquiry about a listing.
            </Empty>
          )
        }
      </Loaded>
      {footer}
    </Page>
  );
}
