/** From a file's bytes to its rows of cells, whatever its delimiter and title rows. */
import Papa from "papaparse";

/** A fault of the whole file, as opposed to one row. */
export class ImportError extends Error {}

export type Sheet = { grid: string[][]; headerIndex: number };

/** Whether it begins as an .xlsx or an .xls file does. */
export function isWorkbook([first, second, third]: Uint8Array): boolean {
  return (
    (first === 0x50 && second === 0x4b && third === 3) ||
    (first === 0xd0 && second === 0xcf)
  );
}

function decode(bytes: Uint8Array): string {
  const text = new TextDecoder().decode(bytes);
  if (/[\0\uFFFD]/.test(text))
    throw new ImportError(
      "This file is not text in UTF-8. In your spreadsheet, save it as “CSV UTF-8”.",
    );
  return text;
}

export function cleanCell(value: string): string {
  return value.replaceAll("\u00A0", " ").trim();
}

/** The delimiter is whichever one reveals a header row; anything above that row is a title. Null if none does. */
export function readCsv(
  bytes: Uint8Array,
  isHeader: (cells: string[]) => boolean,
): Sheet | null {
  const text = decode(bytes)
    .replace(/\r\n?/g, "\n")
    .replace(/^sep=.\n/i, "");
  for (const delimiter of [",", ";", "\t", "|"]) {
    const { data, errors } = Papa.parse<string[]>(text, {
      delimiter,
      transform: cleanCell,
    });
    const headerIndex = data.findIndex(isHeader);
    if (headerIndex < 0) continue;
    const [error] = errors;
    if (error)
      throw new ImportError(
        `Row ${String((error.row ?? 0) + 1)} has a quotation mark that is never closed.`,
      );
    return { grid: data, headerIndex };
  }
  return null;
}
