import type { ReactNode } from "react";
import { Dialog } from "../../components/Dialog";
import { Notes } from "../../components/Problem";
import { Table } from "../../components/Table";
import { policiesOf, type Audit, type Coverage } from "./api";
import { FindingCard } from "./FindingCard";

/** One table's or bucket's findings, and what each of its policies has said. */
export function ObjectDialog({
  object,
  audit,
  coverage,
  onClose,
}: {
  object: string;
  audit: Audit;
  coverage?: Coverage | null;
  onClose: () => void;
}): ReactNode {
  const findings = audit.findings.filter((it) => it.object === object);
  const untried = audit.untried.filter((it) => it.object === object);
  const policies = coverage ? policiesOf(coverage, object) : [];
  return (
    <Dialog title={object} onClose={onClose}>
      <div className="fields">
        {findings.length === 0 && <p className="muted">No findings.</p>}
        {findings.map((finding) => (
          <FindingCard key={finding.id} finding={finding} />
        ))}
        <Notes notes={untried.map(({ reason }) => `Not tried: ${reason}`)} />
      </div>
      {policies.length > 0 && (
        <Table headings={["Policy", "Command", "Rows allowed", "Rows refused"]}>
          {policies.map((policy) => (
            <tr key={`${policy.command} ${policy.name}`}>
              <td className="wrap">{policy.name}</td>
              <td>{policy.command}</td>
              {(["allowed", "refused"] as const).map((way) => (
                <td key={way}>
                  {policy.never.includes(way) ? (
                    <span className="badge warn">never</span>
                  ) : (
                    policy[way].toLocaleString()
                  )}
                </td>
              ))}
            </tr>
          ))}
        </Table>
      )}
      <div className="toolbar end">
        <button onClick={onClose}>Close</button>
      </div>
    </Dialog>
  );
}
