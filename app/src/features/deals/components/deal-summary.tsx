import { isOpen, type Deal } from "@/api/deals";
import { Deadline } from "@/components/ui/deadline";
import { Panel } from "@/components/ui/panel";
import { Row, Rows } from "@/components/ui/rows";
import { ShareBars } from "@/components/ui/share-bars";
import { dealStages, keysOf } from "@/config/labels";
import { shortRupees, sumOf } from "@/lib/money";
import { DealFigures } from "./deal-figures";

export function DealSummary({ deals }: { deals: Deal[] }) {
  const byStage = keysOf(dealStages).map((stage) => ({
    label: dealStages[stage],
    amount: sumOf(
      deals.filter((deal) => deal.stage === stage),
      (deal) => deal.value,
    ),
  }));
  return (
    <>
      <DealFigures deals={deals} />
      <div className="grid grid-cols-1 gap-4 md:grid-cols-2">
        <Panel title="Value by stage">
          <ShareBars shares={byStage} />
        </Panel>
        <Panel title="Closing next">
          <Rows empty="No deal is open.">
            {deals.filter(isOpen).map((deal) => (
              <Row
                key={deal.id}
                title={deal.title}
                detail={`${deal.client_name} · ${shortRupees(deal.value)}`}
              >
                {deal.expected_on && (
                  <Deadline day={deal.expected_on} passed="Expected" />
                )}
              </Row>
            ))}
          </Rows>
        </Panel>
      </div>
    </>
  );
}
