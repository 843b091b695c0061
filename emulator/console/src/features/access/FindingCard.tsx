import type { ReactNode } from "react";
import { isOpenHole, type Finding } from "./api";

export function FindingCard({ finding }: { finding: Finding }): ReactNode {
  const { object, severity, accepted, message, call, file, line, fix } =
    finding;
  return (
    <article className="panel">
      <div className="toolbar">
        <span className={isOpenHole(finding) ? "badge bad" : "badge"}>
          {accepted ? "accepted" : severity}
        </span>
        <strong>{object}</strong>
        {file && (
          <code className="muted push">
            {file}:{line}
          </code>
        )}
      </div>
      <p>{message}</p>
      <pre>{call}</pre>
      {fix && (
        <p>
          <strong>Fix:</strong> {fix}
        </p>
      )}
    </article>
  );
}
