import type { Deal } from "@/api/deals";
import { updateRecord } from "@/api/records";
import { Badge } from "@/components/ui/badge";
import { Choice } from "@/components/ui/filters";
import { Titled } from "@/components/ui/rows";
import { dealKinds, dealStages, keysOf } from "@/config/labels";
import { useAction } from "@/hooks/use-action";
import { shortRupees, sumOf } from "@/lib/money";

function DealCard({ deal }: { deal: Deal }) {
  const move = useAction((stage: Deal["stage"]) =>
    updateRecord("deals", deal.id, { stage }),
  );
  return (
    <li className="space-y-3 rounded-xl border bg-raised p-3">
      <Titled title={deal.title} detail={deal.client_name} />
      <p className="flex flex-wrap items-center justify-between gap-1 text-sm font-semibold">
        {shortRupees(deal.value)}
        <Badge tone="info">{dealKinds[deal.kind]}</Badge>
      </p>
      <Choice
        label={`Stage of ${deal.title}`}
        className="min-h-8 py-1 pl-2 text-xs"
        options={dealStages}
        value={deal.stage}
        onChange={move.mutate}
      />
    </li>
  );
}

export function Pipeline({ deals }: { deals: Deal[] }) {
  return (
    <div className="grid grid-cols-1 gap-3 sm:grid-cols-3 min-[85rem]:grid-cols-6">
      {keysOf(dealStages).map((stage) => {
        const here = deals.filter((deal) => deal.stage === stage);
        return (
          <section
            key={stage}
            aria-label={dealStages[stage]}
            className="card p-2"
          >
            <div className="p-2">
              <h2 className="flex items-center justify-between text-sm font-semibold">
                {dealStages[stage]}
                <Badge>{here.length}</Badge>
              </h2>
              <p className="text-xs text-muted">
                {shortRupees(sumOf(here, (deal) => deal.value))}
              </p>
            </div>
            <ul className="space-y-2">
              {here.map((deal) => (
                <DealCard key={deal.id} deal={deal} />
              ))}
            </ul>
          </section>
        );
      })}
    </div>
  );
}
