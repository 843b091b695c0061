import { clsx } from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

type Props = {
  label: string;
  value: string;
  note?: string;
  icon?: LucideIcon;
  alarming?: boolean;
};

export function Stat({ label, value, note, icon: Icon, alarming }: Props) {
  return (
    <div role="group" aria-label={label} className="card p-4 sm:p-5">
      <p className="flex items-center justify-between gap-2 text-sm text-muted">
        {label}
        {Icon && <Icon className="size-4 shrink-0 text-brand" />}
      </p>
      <p
        className={clsx(
          "mt-2 text-lg font-semibold tracking-tight sm:text-2xl",
          alarming && "text-bad",
        )}
      >
        {value}
      </p>
      {note && <p className="mt-1 text-xs text-muted">{note}</p>}
    </div>
  );
}

export function StatRow({
  columns = 4,
  children,
}: {
  columns?: 3 | 4;
  children: ReactNode;
}) {
  return (
    <div
      className={clsx(
        "grid grid-cols-2 gap-3 sm:gap-4",
        columns === 3
          ? "max-md:*:last:odd:col-span-2 md:grid-cols-3"
          : "xl:grid-cols-4",
      )}
    >
      {children}
    </div>
  );
}
