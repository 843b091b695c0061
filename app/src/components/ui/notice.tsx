import { clsx } from "clsx";
import { CircleAlert, CircleCheck, Info } from "lucide-react";
import type { ReactNode } from "react";

const kinds = {
  info: {
    Icon: Info,
    role: "note",
    look: "border-info/25 bg-info/8 *:first:text-info",
  },
  success: {
    Icon: CircleCheck,
    role: "status",
    look: "border-good/25 bg-good/8 *:first:text-good",
  },
  error: {
    Icon: CircleAlert,
    role: "alert",
    look: "border-bad/30 bg-bad/8 *:first:text-bad",
  },
};

export function Notice({
  kind = "info",
  children,
}: {
  kind?: keyof typeof kinds;
  children: ReactNode;
}) {
  const { Icon, role, look } = kinds[kind];
  return (
    <div
      role={role}
      className={clsx(
        "flex gap-3 rounded-xl border p-3.5 text-left text-sm",
        look,
      )}
    >
      <Icon className="mt-0.5 size-4 shrink-0" />
      <div className="min-w-0 flex-1">{children}</div>
    </div>
  );
}
