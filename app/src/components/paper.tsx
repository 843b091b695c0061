/** Black on white, to be printed. An open dialog prints alone. */
import { clsx } from "clsx";
import { Printer } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "./ui/button";

export function Paper({
  title,
  aside,
  children,
}: {
  title: string;
  aside: ReactNode;
  children: ReactNode;
}) {
  return (
    <>
      <Button
        icon={Printer}
        className="mb-4 w-full print:hidden"
        onClick={() => {
          window.print();
        }}
      >
        Print
      </Button>
      <article className="space-y-5 rounded-xl bg-white p-4 text-sm leading-relaxed text-neutral-900 sm:p-6 print:p-0">
        <div className="flex items-start justify-between gap-4 border-b border-neutral-300 pb-4">
          <h3 className="font-display text-2xl font-semibold">{title}</h3>
          <p className="text-right">{aside}</p>
        </div>
        {children}
      </article>
    </>
  );
}

type TableProps = {
  title: string;
  headers: string[];
  /** How many of the last columns hold figures. */
  figures: number;
  rows: string[][];
  total?: string[];
};

export function PaperTable({
  title,
  headers,
  figures,
  rows,
  total,
}: TableProps) {
  const look = (column: number): string =>
    clsx(
      "border-b border-neutral-300 px-1.5 py-1 align-top first:pl-0 last:pr-0",
      column >= headers.length - figures
        ? "text-right tabular-nums"
        : "text-left",
    );
  const cells = (row: string[]): ReactNode =>
    row.map((cell, column) => (
      <td
        key={column}
        className={clsx(look(column), cell.length <= 14 && "whitespace-nowrap")}
      >
        {cell}
      </td>
    ));
  return (
    <div
      role="region"
      aria-label={title}
      tabIndex={0}
      className="overflow-x-auto print:overflow-visible"
    >
      <table className="w-full text-xs">
        <caption className="pb-1 text-left text-sm font-semibold">
          {title}
        </caption>
        <thead>
          <tr>
            {headers.map((header, column) => (
              <th key={header} scope="col" className={look(column)}>
                {header}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={index} className="break-inside-avoid">
              {cells(row)}
            </tr>
          ))}
          {total && <tr className="font-semibold">{cells(total)}</tr>}
        </tbody>
      </table>
    </div>
  );
}
