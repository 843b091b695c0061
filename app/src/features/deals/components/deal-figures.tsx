import { commissionOf, isOpen, type Deal } from "@/api/deals";
import { Stat, StatRow } from "@/components/ui/stat";
import { percent, ratio, rupees, shortRupees, sumOf } from "@/lib/money";
import { count } from "@/lib/wording";

export function DealFigures({ deals }: { deals: Deal[] }) {
  const open = deals.filter(isOpen);
  const won = deals.filter(({ stage }) => stage === "won");
  const closed = deals.length - open.length;
  return (
    <StatRow>
      <Stat
        label="Open pipeline"
        value={shortRupees(sumOf(open, (deal) => deal.value))}
        note={count(open.length, "deal")}
      />
      <Stat
        label="Won"
        value={shortRupees(sumOf(won, (deal) => deal.value))}
        note={count(won.length, "deal")}
      />
      <Stat
        label="Win rate"
        value={percent(ratio(won.length, closed), 0)}
        note={`Of ${count(closed, "closed deal")}`}
      />
      <Stat
        label="Commission"
        value={rupees(sumOf(won, commissionOf))}
        note={`${rupees(sumOf(open, commissionOf))} more on open deals`}
      />
    </StatRow>
  );
}
