import { toPaise } from "@/lib/money";

type Amount = { amount: number };

/** Each item with the stretch of the running total, in paise, that it occupies. */
function spans<Item extends Amount>(items: Item[]) {
  let total = 0;
  return items.map((item) => ({
    item,
    start: total,
    end: (total += toPaise(item.amount)),
  }));
}

/** Applies payments to dues, oldest first: what is still owed on each due, and which dues each payment went to. */
export function settle<Due extends Amount, Payment extends Amount>(
  dues: Due[],
  payments: Payment[],
) {
  const owed = spans(dues);
  const paid = spans(payments);
  const totalPaid = paid.at(-1)?.end ?? 0;
  return {
    dues: owed.map(({ item, start, end }) => ({
      ...item,
      outstanding: Math.max(0, end - Math.max(start, totalPaid)) / 100,
    })),
    payments: paid.map(({ item, start, end }) => ({
      ...item,
      covers: owed
        .filter((due) => due.start < end && due.end > start)
        .map((due) => due.item),
    })),
  };
}
