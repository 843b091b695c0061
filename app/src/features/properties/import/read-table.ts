/** From a file's bytes to its rows, however Excel chose to save it. */
import Papa from "papaparse";
import { columnOf, type ColumnName } from "./columns";

/** A fault of the whole file, as opposed to one row. */
export class ImportError extends Error {}

export type TableRow = {
  /** As a spreadsheet numbers it. */
  number: number;
  cells: Partial<Record<ColumnName, string>>;
  /** Whether it has values beyond the last heading, as when a comma in a cell was not quoted. */
  overflows: boolean;
};

export type Table = { rows: TableRow[]; ignoredHeadings: string[] };

function decode(bytes: Uint8Array): string {
  const [first, second] = bytes;
  if (
    (first === 0x50 && second === 0x4b && bytes[2] === 3) ||
    (first === 0xd0 && second === 0xcf)
  ) {
    throw new ImportError(
      "This is an Excel workbook. In Excel, choose Save As and then CSV.",
    );
  }
  if ((first === 0xff && second === 0xfe) || second === 0)
    return new TextDecoder("utf-16le").decode(bytes);
  if ((first === 0xfe && second === 0xff) || first === 0)
    return new TextDecoder("utf-16be").decode(bytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return new TextDecoder("windows-1252").decode(bytes);
  }
}

function isHeader(cells: string[]): boolean {
  const columns = cells.map(columnOf);
  return columns.includes("name") && columns.includes("city");
}

function toTable(grid: string[][], headerIndex: number): Table {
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

/** The delimiter is whichever one reveals a header row; anything above that row is a title. */
export function readTable(bytes: Uint8Array): Table {
  const text = decode(bytes)
    .replace(/\r\n?/g, "\n")
    .replace(/^sep=.\n/i, "");
  for (const delimiter of [",", ";", "\t", "|"]) {
    const { data, errors } = Papa.parse<string[]>(text, {
      delimiter,
      transform: (value) => value.replaceAll("\u00A0", " ").trim(),
    });
    const headerIndex = data.findIndex(isHeader);
    if (headerIndex < 0) continue;
    const [error] = errors;
    if (error)
      throw new ImportError(
        `Row ${String((error.row ?? 0) + 1)} has a quotation mark that is never closed.`,
      );
    return toTable(data, headerIndex);
  }
  throw new ImportError(
    'No header row was found. The file needs columns headed "Name" and "City".',
  );
}
