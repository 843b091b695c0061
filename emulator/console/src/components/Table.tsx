import type { ReactNode } from "react";
import type { Cell, SqlResult } from "../lib/backend";
import { cut } from "../lib/format";

/** Longer cells are cut, since a stored document can be megabytes. */
const MAX_CELL_LENGTH = 300;

export function Table({
  headings,
  children,
}: {
  headings: ReactNode[];
  children: ReactNode;
}): ReactNode {
  return (
    <div className="grid" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {headings.map((heading, index) => (
              <th key={index} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

interface ResultProps {
  result: Pick<SqlResult, "columns" | "types" | "rows">;
  onEdit?: (row: Cell[]) => void;
}

export function ResultTable({ result, onEdit }: ResultProps): ReactNode {
  const headings = result.columns.map((name, index) => (
    <>
      {name} <small>{result.types[index]}</small>
    </>
  ));
  return (
    <Table headings={onEdit ? ["Row", ...headings] : headings}>
      {result.rows.map((row, index) => (
        <tr key={index}>
          {onEdit && (
            <td>
              <button className="link" onClick={() => onEdit(row)}>
                Edit
              </button>
            </td>
          )}
          {row.map((cell, column) => (
            <td
              key={column}
              data-type={result.types[column]}
              className={cell === null ? "value null" : "value"}
              title={cell === null ? undefined : cut(cell, MAX_CELL_LENGTH)}
            >
              {cell === null ? "NULL" : cut(cell, MAX_CELL_LENGTH)}
            </td>
          ))}
        </tr>
      ))}
    </Table>
  );
}
