import type { ReactNode } from "react";
import { Table } from "../../components/Table";
import { goTo } from "../../lib/address";
import { counted } from "../../lib/format";
import {
  ACTIONS,
  isOpenHole,
  policiesOf,
  ROLES,
  type Access,
  type Action,
  type Audit,
  type Coverage,
  type Finding,
  type GridRow,
  type Role,
} from "./api";

const roles = Object.keys(ROLES) as Role[];
const actions = Object.keys(ACTIONS) as Action[];
const DATABASE_ROLES = {
  visitor: "anon",
  other_user: "authenticated",
  owner: null,
};
const VERBS = { allowed: "can", refused: "cannot", untried: "did not try to" };

export function AccessGrid({
  audit,
  coverage,
}: {
  audit: Audit;
  coverage?: Coverage | null;
}): ReactNode {
  if (audit.grid.length === 0)
    return <p className="empty">The API exposes no tables.</p>;
  const holed = new Set(
    audit.findings.filter(isOpenHole).map((it) => it.object),
  );
  const rows = [...audit.grid].sort(
    (a, b) => Number(holed.has(b.object)) - Number(holed.has(a.object)),
  );
  const headings = ["Object", ...Object.values(ROLES), "Findings"];
  return (
    <div className="access">
      <Table headings={coverage ? [...headings, "Covered"] : headings}>
        {rows.map((row) => (
          <Row
            key={row.object}
            row={row}
            findings={audit.findings.filter((it) => it.object === row.object)}
            coverage={coverage}
          />
        ))}
      </Table>
    </div>
  );
}

function Row({
  row,
  findings,
  coverage,
}: {
  row: GridRow;
  findings: Finding[];
  coverage?: Coverage | null;
}): ReactNode {
  const holes = findings.filter(isOpenHole);
  // What is open to all is reported once, for the visitor.
  const isHole = (role: Role, action: Action): boolean =>
    holes.some(
      (it) =>
        it.action === action &&
        (it.role === DATABASE_ROLES[role] ||
          (role === "other_user" && row[role][action] === "allowed")),
    );
  const policies = coverage ? policiesOf(coverage, row.object) : [];
  const covered = policies.filter(({ never }) => never.length === 0).length;
  return (
    <tr>
      <td>
        <button className="link" onClick={() => goTo({ object: row.object })}>
          {row.object}
        </button>
      </td>
      {roles.map((role) => (
        <td key={role}>
          {actions.map((action) => (
            <Mark
              key={action}
              role={role}
              action={action}
              access={row[role][action] ?? "untried"}
              isHole={isHole(role, action)}
            />
          ))}
        </td>
      ))}
      <td>
        {holes.length > 0 ? (
          <span className="badge bad">{counted(holes.length, "hole")}</span>
        ) : (
          findings.length > 0 && (
            <span className="badge">
              {findings.some((it) => it.accepted) ? "accepted" : "public"}
            </span>
          )
        )}
      </td>
      {coverage && (
        <td>
          {policies.length > 0 && (
            <span
              className={
                covered === policies.length ? "badge good" : "badge warn"
              }
            >
              {covered} of {policies.length}
            </span>
          )}
        </td>
      )}
    </tr>
  );
}

function Mark({
  role,
  action,
  access,
  isHole,
}: {
  role: Role;
  action: Action;
  access: Access;
  isHole: boolean;
}): ReactNode {
  const label = `${ROLES[role]} ${VERBS[access]} ${ACTIONS[action]}${isHole ? ": see the hole" : ""}`;
  const tone = isHole ? "bad" : access === "allowed" ? "good" : "";
  return (
    <span
      className={`mark ${access} ${tone}`}
      role="img"
      aria-label={label}
      title={label}
    >
      {ACTIONS[action]}
    </span>
  );
}
