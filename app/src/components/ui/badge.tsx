import { clsx } from "clsx";
import type { ReactNode } from "react";

const tones = {
  neutral: "bg-raised text-muted",
  brand: "bg-brand/12 text-brand",
  good: "bg-good/12 text-good",
  bad: "bg-bad/12 text-bad",
  info: "bg-info/12 text-info",
};

export type Tone = keyof typeof tones;

export function Badge({
  tone = "neutral",
  children,
}: {
  tone?: Tone;
  children: ReactNode;
}) {
  return (
    <span
      className={clsx(
        "inline-flex shrink-0 items-center gap-1.5 rounded-full px-2.5 py-0.5 text-xs font-medium whitespace-nowrap",
        tones[tone],
      )}
    >
      {children}
    </span>
  );
}
