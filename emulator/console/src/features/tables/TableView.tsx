import { useState, type ReactNode } from "react";
import { Loaded } from "../../components/Loaded";
import { Pager } from "../../components/Pager";
import { Notes } from "../../components/Problem";
import { ResultTable } from "../../components/Table";
import type { Actor, Cell } from "../../lib/backend";
import { useRead } from "../../lib/queries";
import { listColumns, readPage, type Relation, type Values } from "./api";
import { RowEditor } from "./RowEditor";

export function TableView({
  relation,
  actor,
}: {
  relation: Relation;
  actor: Actor;
}): ReactNode {
  const [page, setPage] = useState(0);
  const [editing, setEditing] = useState<Values | "new">();
  const table = useRead(
    ["table", relation.oid, actor, page],
    async (backend) => {
      const columns = await listColumns(backend, relation);
      return {
        columns,
        result: await readPage(backend, relation, columns, page, actor),
      };
    },
  );
  const columns = table.data?.columns ?? [];
  const edit = (row: Cell[]): void =>
    setEditing(
      Object.fromEntries(
        columns.map(({ name }, index) => [name, row[index] ?? null]),
      ),
    );
  return (
    <>
      <div className="toolbar">
        <h2>
          {relation.schema}.{relation.name}
        </h2>
        {relation.is_view && <span className="badge">view</span>}
        {!relation.is_view && (
          <span className={relation.row_security ? "badge good" : "badge warn"}>
            row security {relation.row_security ? "on" : "off"}
          </span>
        )}
        {!relation.is_view && table.data && (
          <button className="primary push" onClick={() => setEditing("new")}>
            Insert row
          </button>
        )}
      </div>
      <Loaded query={table}>
        {({ result }) => (
          <>
            <Notes notes={result.notes} />
            <ResultTable
              result={result}
              onEdit={columns.some(({ is_key }) => is_key) ? edit : undefined}
            />
            <Pager page={page} total={result.total} onChange={setPage} />
          </>
        )}
      </Loaded>
      {editing && (
        <RowEditor
          relation={relation}
          columns={columns}
          actor={actor}
          row={editing === "new" ? undefined : editing}
          onClose={() => setEditing(undefined)}
        />
      )}
    </>
  );
}
