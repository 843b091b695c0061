/** From a file's cells to rows under the headings that a property has. */
import {
  ImportError,
  isWorkbook,
  readCsv,
  type Sheet,
} from "@/lib/import/read-csv";
import { columnOf, type ColumnName } from "./columns";

export type TableRow = {
  /** As a spreadsheet numbers it. */
  number: number;
  cells: Partial<Record<ColumnName, string>>;
  /** Whether it has values beyond the last heading, as when a comma in a cell was not quoted. */
  overflows: boolean;
};

export type Table = { rows: TableRow[]; ignoredHeadings: string[] };

function isHeader(cells: string[]): boolean {
  const columns = cells.map(columnOf);
  return columns.includes("name") && columns.includes("city");
}

function toTable({ grid, headerIndex }: Sheet): Table {
  const headings = grid[headerIndex] ?? [];
  const columns = headings.map(columnOf);
  const repeated = columns.findIndex(
    (column, index) => column && columns.indexOf(column) < index,
  );
  if (repeated >= 0) {
    throw new ImportError(
      `The column "${headings[repeated] ?? ""}" repeats an earlier one. Remove or rename one of them.`,
    );
  }

  const rows = grid.flatMap((values, index): TableRow[] => {
    if (
      index <= headerIndex ||
      values.every((value) => value === "") ||
      isHeader(values)
    )
      return [];
    const cells = Object.fromEntries(
      columns.flatMap((column, position) =>
        column ? [[column, values[position] ?? ""]] : [],
      ),
    );
    return [
      {
        number: index + 1,
        cells,
        overflows: values.slice(headings.length).some(Boolean),
      },
    ];
  });
  return {
    rows,
    ignoredHeadings: headings.filter(
      (heading, index) => heading && !columns[index],
    ),
  };
}

export function readTable(bytes: Uint8Array): Table {
  if (isWorkbook(bytes))
    throw new ImportError(
      "This is an Excel workbook. In Excel, choose Save As and then CSV.",
    );
  const sheet = readCsv(bytes, isHeader);
  if (sheet) return toTable(sheet);
  throw new ImportError(
    'No header row was found. The file needs columns headed "Name" and "City".',
  );
}
