import { DealsPage } from "@/features/deals/components/deals-page";
import { EnquiriesPanel } from "@/features/deals/components/enquiries-panel";
import { Pipeline } from "@/features/deals/components/pipeline";

export default function DealPipeline() {
  return (
    <DealsPage title="Deal pipeline" footer={<EnquiriesPanel />}>
      {(deals) => <Pipeline deals={deals} />}
    </DealsPage>
  );
}
