import { DealTable } from "@/features/deals/components/deal-table";
import { DealsPage } from "@/features/deals/components/deals-page";

export default function Deals() {
  return (
    <DealsPage title="All deals">
      {(deals) => <DealTable deals={deals} />}
    </DealsPage>
  );
}
