/** From a file's bytes to its rows of cells, however Excel or a bank chose to save it. */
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
  const [first, second] = bytes;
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
