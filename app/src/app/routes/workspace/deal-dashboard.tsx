import { DealSummary } from "@/features/deals/components/deal-summary";
import { DealsPage } from "@/features/deals/components/deals-page";

export default function DealDashboard() {
  return (
    <DealsPage title="Deal summary">
      {(deals) => <DealSummary deals={deals} />}
    </DealsPage>
  );
}
