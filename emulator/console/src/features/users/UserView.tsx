import type { ReactNode } from "react";
import { ConfirmButton } from "../../components/Dialog";
import { Loaded } from "../../components/Loaded";
import { Problem } from "../../components/Problem";
import { Table } from "../../components/Table";
import { linkTo } from "../../lib/address";
import { formatTime } from "../../lib/format";
import { useChange, useRead } from "../../lib/queries";
import {
  deleteUser,
  endSession,
  listFactors,
  listSessions,
  type User,
} from "./api";

export function UserView({ user }: { user: User }): ReactNode {
  const remove = useChange(deleteUser);
  return (
    <>
      <div className="toolbar">
        <h2>{user.name}</h2>
        <span className={user.confirmed ? "badge good" : "badge warn"}>
          {user.confirmed ? "confirmed" : "not confirmed"}
        </span>
        <a
          className="button push"
          href={linkTo({ screen: "tables", as: user.id })}
        >
          View tables as this user
        </a>
        <ConfirmButton
          label="Delete user"
          question={`Delete ${user.name}?`}
          onConfirm={() => remove.mutate(user.id)}
        />
      </div>
      <Problem error={remove.error} />
      <dl>
        <dt>Id</dt>
        <dd className="value">{user.id}</dd>
        <dt>Created</dt>
        <dd>{formatTime(user.created_at)}</dd>
        <dt>Last sign-in</dt>
        <dd>{formatTime(user.last_sign_in_at)}</dd>
        <dt>User metadata</dt>
        <dd className="value">{JSON.stringify(user.user_metadata)}</dd>
        <dt>App metadata</dt>
        <dd className="value">{JSON.stringify(user.app_metadata)}</dd>
      </dl>
      <h3>Factors</h3>
      <Factors user={user.id} />
      <h3>Sessions</h3>
      <Sessions user={user.id} />
    </>
  );
}

function Factors({ user }: { user: string }): ReactNode {
  const factors = useRead(
    ["factors", user],
    (backend) => listFactors(backend, user),
    { live: true },
  );
  return (
    <Loaded query={factors} empty="No second factor.">
      {(factors) => (
        <Table headings={["Name", "Type", "Status", "Current code"]}>
          {factors.map(({ id, friendly_name, factor_type, status, code }) => (
            <tr key={id}>
              <td>{friendly_name}</td>
              <td>{factor_type}</td>
              <td>{status}</td>
              <td>{code && <code className="code">{code}</code>}</td>
            </tr>
          ))}
        </Table>
      )}
    </Loaded>
  );
}

function Sessions({ user }: { user: string }): ReactNode {
  const sessions = useRead(
    ["sessions", user],
    (backend) => listSessions(backend, user),
    { live: true },
  );
  const end = useChange(endSession);
  return (
    <Loaded query={sessions} empty="Not signed in anywhere.">
      {(sessions) => (
        <>
          <Problem error={end.error} />
          <Table headings={["Started", "Level", "Browser", "Action"]}>
            {sessions.map(({ id, aal, created_at, user_agent }) => (
              <tr key={id}>
                <td>{formatTime(created_at)}</td>
                <td>{aal}</td>
                <td title={user_agent ?? undefined}>{user_agent}</td>
                <td>
                  <button className="link" onClick={() => end.mutate(id)}>
                    Sign out
                  </button>
                </td>
              </tr>
            ))}
          </Table>
        </>
      )}
    </Loaded>
  );
}
