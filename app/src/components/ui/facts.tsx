import type { ReactNode } from "react";

/** Labelled values, one to a line. Those with no value are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="divide-y text-sm">
      {Object.entries(facts)
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <div
            key={label}
            className="flex justify-between gap-6 py-2.5 first:pt-0 last:pb-0"
          >
            <dt className="text-muted">{label}</dt>
            <dd className="min-w-0 text-right font-medium">{value}</dd>
          </div>
        ))}
    </dl>
  );
}
