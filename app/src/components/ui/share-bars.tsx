import { shortRupees } from "@/lib/money";

/** Amounts as bars, each against the largest. */
export function ShareBars({
  shares,
}: {
  shares: { label: string; amount: number }[];
}) {
  const largest = Math.max(1, ...shares.map((share) => share.amount));
  return (
    <ul className="space-y-3.5 text-sm">
      {shares.map(({ label, amount }) => (
        <li key={label}>
          <p className="mb-1.5 flex justify-between gap-3">
            <span className="min-w-0 text-muted">{label}</span>
            <span className="shrink-0 font-medium">{shortRupees(amount)}</span>
          </p>
          <div className="h-1.5 rounded-full bg-raised">
            <div
              className="h-full rounded-full bg-brand"
              style={{ width: `${String((100 * amount) / largest)}%` }}
            />
          </div>
        </li>
      ))}
    </ul>
  );
}
