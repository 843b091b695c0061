import { useState, type ReactNode } from "react";
import { Confirmation, ConfirmButton } from "../../components/Dialog";
import { Problem } from "../../components/Problem";
import { useChange, useRead } from "../../lib/queries";
import { Panel, PanelForm } from "./Panel";

interface Action {
  method: string;
  path: string;
  done: string;
}

const pathOf = (name: string): string =>
  `/snapshots/${encodeURIComponent(name)}`;

export function SnapshotsPanel(): ReactNode {
  const snapshots = useRead(["snapshots"], (backend) =>
    backend.control<{ name: string }[]>("GET", "/snapshots"),
  );
  const act = useChange((backend, { method, path }: Action) =>
    backend.control(method, path),
  );
  const [taken, setTaken] = useState<string>();
  const save = (name: string): void =>
    act.mutate({ method: "PUT", path: pathOf(name), done: `Saved ${name}.` });
  // A test may have saved one since the list was read.
  const saveIfNew = async (name: string): Promise<void> => {
    const { data } = await snapshots.refetch();
    if (data?.some((it) => it.name === name)) setTaken(name);
    else save(name);
  };
  return (
    <Panel
      title="Snapshots"
      about="Save the whole state under a name, and come back to it while the server runs."
    >
      <PanelForm onSubmit={(field) => void saveIfNew(field("name"))}>
        <label className="field">
          Snapshot name
          <input name="name" required />
        </label>
        <button className="primary">Save snapshot</button>
        <span className="push" />
        <ConfirmButton
          label="Reset to seeds"
          question="Discard all data and go back to the migrations and seeds?"
          onConfirm={() =>
            act.mutate({
              method: "POST",
              path: "/reset",
              done: "Reset to the seeds.",
            })
          }
        />
      </PanelForm>
      {taken !== undefined && (
        <Confirmation
          label="Replace"
          question={`Replace the snapshot ${taken} with the present state?`}
          onConfirm={() => save(taken)}
          onClose={() => setTaken(undefined)}
        />
      )}
      {snapshots.data?.map(({ name }) => (
        <div className="toolbar" role="group" aria-label={name} key={name}>
          <code>{name}</code>
          <span className="push" />
          <ConfirmButton
            label="Restore"
            question={`Replace the present state with ${name}?`}
            onConfirm={() =>
              act.mutate({
                method: "POST",
                path: `${pathOf(name)}/restore`,
                done: `Restored ${name}.`,
              })
            }
          />
          <ConfirmButton
            label="Delete"
            question={`Delete the snapshot ${name}?`}
            onConfirm={() =>
              act.mutate({
                method: "DELETE",
                path: pathOf(name),
                done: `Deleted ${name}.`,
              })
            }
          />
        </div>
      ))}
      {act.isSuccess && <p role="status">{act.variables.done}</p>}
      <Problem error={act.error} />
    </Panel>
  );
}
