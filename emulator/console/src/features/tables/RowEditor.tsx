import { useState, type FormEvent, type ReactNode } from "react";
import { ConfirmButton, Dialog } from "../../components/Dialog";
import { Problem } from "../../components/Problem";
import type { Actor, Cell } from "../../lib/backend";
import { useChange } from "../../lib/queries";
import {
  writeRow,
  type Column,
  type Relation,
  type Values,
  type Write,
} from "./api";

interface Props {
  relation: Relation;
  columns: Column[];
  actor: Actor;
  /** None for a new row. */
  row: Values | undefined;
  onClose: () => void;
}

/** Only the fields that were touched are written, so the others keep their value or default. */
export function RowEditor({
  relation,
  columns,
  actor,
  row,
  onClose,
}: Props): ReactNode {
  const [changed, setChanged] = useState<Values>({});
  const write = useChange((backend, write: Write) =>
    writeRow(backend, relation, write, actor),
  );
  const key =
    row &&
    Object.fromEntries(
      columns
        .filter(({ is_key }) => is_key)
        .map(({ name }) => [name, row[name] ?? null]),
    );
  const save = (event: FormEvent): void => {
    event.preventDefault();
    if (row && Object.keys(changed).length === 0) onClose();
    else write.mutate({ key, values: changed }, { onSuccess: onClose });
  };
  const values = new Map(Object.entries({ ...row, ...changed }));
  return (
    <Dialog
      title={`${row ? "Edit a row of" : "Insert into"} ${relation.name}`}
      onClose={onClose}
    >
      <form onSubmit={save}>
        <div className="fields">
          {columns.map((column) => (
            <Field
              key={column.name}
              column={column}
              value={values.get(column.name)}
              onChange={(value) =>
                setChanged({ ...changed, [column.name]: value })
              }
            />
          ))}
        </div>
        <Problem error={write.error} />
        <div className="toolbar">
          {key && (
            <ConfirmButton
              label="Delete row"
              question="Delete this row?"
              onConfirm={() => write.mutate({ key }, { onSuccess: onClose })}
            />
          )}
          <button type="button" className="push" onClick={onClose}>
            Cancel
          </button>
          <button className="primary" disabled={write.isPending}>
            Save
          </button>
        </div>
      </form>
    </Dialog>
  );
}

function Field({
  column,
  value,
  onChange,
}: {
  column: Column;
  value: Cell | undefined;
  onChange: (value: Cell) => void;
}): ReactNode {
  return (
    <div className="row-field">
      <span>
        {column.name} <small>{column.type}</small>
      </span>
      <textarea
        aria-label={column.name}
        rows={1}
        disabled={column.generated}
        value={value ?? ""}
        placeholder={
          value === undefined ? "DEFAULT" : value === null ? "NULL" : ""
        }
        onChange={(event) => onChange(event.target.value)}
      />
      {column.nullable && !column.generated && (
        <label className="inline">
          <input
            type="checkbox"
            aria-label={`${column.name} is null`}
            checked={value === null}
            onChange={(event) => onChange(event.target.checked ? null : "")}
          />
          null
        </label>
      )}
    </div>
  );
}
