import { clsx } from "clsx";
import { LoaderCircle } from "lucide-react";

export function Spinner({
  label = "Loading...",
  fullScreen = false,
}: {
  label?: string;
  fullScreen?: boolean;
}) {
  return (
    <div
      role="status"
      className={clsx(
        "flex flex-col items-center justify-center gap-3 text-sm text-muted",
        fullScreen ? "min-h-dvh" : "py-20",
      )}
    >
      <LoaderCircle className="size-7 animate-spin text-brand" />
      {label}
    </div>
  );
}
