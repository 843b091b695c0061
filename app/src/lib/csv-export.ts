import Papa from "papaparse";

export type Cell = string | number | null;

/** Text that a spreadsheet would run as a formula gets a leading apostrophe. Numbers stay numbers. */
export function toCsv(rows: Cell[][]): string {
  // Papa Parse's own pattern misses text of several lines, and leading spaces.
  return Papa.unparse(rows, { escapeFormulae: /^\s*[=+\-@]|^[\t\r]/ });
}

export function downloadCsv(fileName: string, rows: Cell[][]): void {
  // Without the byte-order mark, Excel reads the file in a Windows code page.
  const file = new Blob(["\uFEFF", toCsv(rows)], {
    type: "text/csv;charset=utf-8",
  });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = fileName;
  link.click();
  URL.revokeObjectURL(link.href);
}
