import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Loaded } from "../../components/Loaded";
import { Notes } from "../../components/Problem";
import { Screen } from "../../components/Screen";
import { goTo, useAddress } from "../../lib/address";
import { useBackend } from "../../lib/backend";
import { counted } from "../../lib/format";
import { useRead } from "../../lib/queries";
import { AccessGrid } from "./AccessGrid";
import { isOpenHole, readCoverage, runAudit } from "./api";
import { CoverageBar } from "./CoverageBar";
import { FindingCard } from "./FindingCard";
import { ObjectDialog } from "./ObjectDialog";

export function AccessScreen(): ReactNode {
  const backend = useBackend();
  // An audit takes a while, so it runs only when the screen opens or is asked to.
  const audit = useQuery({
    queryKey: [backend.url, "audit"],
    queryFn: () => runAudit(backend),
    staleTime: "static",
    gcTime: 0,
  });
  const coverage = useRead(["coverage"], readCoverage, { live: true }).data;
  const chosen = useAddress().get("object");
  const tools = (
    <button disabled={audit.isFetching} onClick={() => void audit.refetch()}>
      {audit.isFetching ? "Auditing…" : "Audit again"}
    </button>
  );
  return (
    <Screen title="Access" tools={tools}>
      <CoverageBar coverage={coverage} />
      <Loaded query={audit}>
        {(report) => {
          const holes = report.findings.filter(isOpenHole);
          return (
            <>
              <p role="status">
                <span className={holes.length > 0 ? "badge bad" : "badge good"}>
                  {holes.length > 0
                    ? counted(holes.length, "hole")
                    : "No holes found"}
                </span>{" "}
                <span className="muted">
                  Each role tried each action on one user's rows, in a throwaway
                  copy. A dashed one was not tried.
                </span>
              </p>
              <Notes notes={report.notes} />
              <AccessGrid audit={report} coverage={coverage} />
              {holes.length > 0 && <h2>Holes</h2>}
              {holes.map((finding) => (
                <FindingCard key={finding.id} finding={finding} />
              ))}
              {report.untried.length > 0 && (
                <details>
                  <summary>Not tried: {report.untried.length}</summary>
                  <ul>
                    {report.untried.map(({ object, reason }, index) => (
                      <li key={index}>
                        <code>{object}</code> {reason}
                      </li>
                    ))}
                  </ul>
                </details>
              )}
              {chosen && (
                <ObjectDialog
                  object={chosen}
                  audit={report}
                  coverage={coverage}
                  onClose={() => goTo({ object: "" })}
                />
              )}
            </>
          );
        }}
      </Loaded>
    </Screen>
  );
}
