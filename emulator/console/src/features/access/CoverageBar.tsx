import type { ReactNode } from "react";
import { Problem } from "../../components/Problem";
import { useChange } from "../../lib/queries";
import type { Coverage } from "./api";

function share<T>(all: T[], isCovered: (item: T) => boolean): string {
  return `${all.filter(isCovered).length} of ${all.length}`;
}

function describe({ policies, functions, triggers }: Coverage): string {
  const ran = ({ calls }: { calls: number }): boolean => calls > 0;
  const bothWays = share(policies, ({ never }) => never.length === 0);
  return `Covered in all sandboxes: policies ${bothWays} both ways, functions ${share(functions, ran)}, triggers ${share(triggers, ran)}.`;
}

export function CoverageBar({
  coverage,
}: {
  coverage?: Coverage | null;
}): ReactNode {
  const start = useChange((backend) => backend.control("DELETE", "/coverage"));
  if (coverage === undefined) return null;
  return (
    <>
      <div className="toolbar">
        <span>
          {coverage
            ? describe(coverage)
            : "Coverage is off. Start it, then use your app or run your tests."}
        </span>
        <button onClick={() => start.mutate()}>
          {coverage ? "Count from zero" : "Start coverage"}
        </button>
      </div>
      <Problem error={start.error} />
    </>
  );
}
