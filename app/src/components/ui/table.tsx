import { clsx } from "clsx";
import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { Empty } from "./empty";

export type Column<Row> = {
  header: string;
  cell: (row: Row) => ReactNode;
  /** Figures and row actions sit to the right. */
  end?: boolean;
};

type Props<Row> = {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  rowKey: (row: Row) => string | number;
  /** Said in place of a table with no rows. */
  empty?: string;
};

/** On a phone each row becomes a block: its first cell, then the others beside their headers. */
export function Table<Row>({
  label,
  columns,
  rows,
  rowKey,
  empty = "Nothing to show",
}: Props<Row>) {
  if (rows.length === 0) return <Empty icon={SearchX} title={empty} />;
  return (
    <div
      className="card overflow-x-auto"
      role="region"
      aria-label={`${label} table`}
      tabIndex={0}
    >
      <table
        aria-label={label}
        className="w-full text-left text-sm max-md:block"
      >
        <thead className="text-xs text-muted max-md:hidden">
          <tr>
            {columns.map(({ header, end }) => (
              <th
                key={header}
                scope="col"
                className={clsx(
                  "border-b px-4 py-3 font-medium whitespace-nowrap",
                  end && "text-right",
                )}
              >
                {header}
              </th>
            ))}
          </tr>
        </thead>
        <tbody className="divide-y max-md:block">
          {rows.map((row) => (
            <tr
              key={rowKey(row)}
              className="hover:bg-raised/40 max-md:block max-md:py-3"
            >
              {columns.map(({ header, cell, end }, index) => (
                <td
                  key={header}
                  data-header={header}
                  className={clsx(
                    "px-4 py-1 max-md:flex max-md:items-center max-md:justify-between max-md:gap-4 max-md:empty:hidden md:py-3",
                    end && "whitespace-nowrap tabular-nums md:text-right",
                    index > 0 &&
                      "max-md:text-right max-md:before:text-xs max-md:before:text-muted max-md:before:content-[attr(data-header)]",
                  )}
                >
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
