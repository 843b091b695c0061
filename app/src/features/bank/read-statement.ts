/** From a bank's export to the money that came in. */
import { keysOf } from "@/config/labels";
import { isMonthFirst, parseDay } from "@/lib/import/parse-day";
import {
  cleanCell,
  ImportError,
  isWorkbook,
  readCsv,
  type Sheet,
} from "@/lib/import/read-csv";
import { parseRupees, toPaise } from "@/lib/money";

export type Credit = {
  /** As a spreadsheet numbers it. */
  row: number;
  day: string;
  amount: number;
  narration: string;
  reference: string;
  /** The same for this line in any export of the account, and for no other line. */
  key: string;
};

export type Statement = {
  credits: Credit[];
  debits: number;
  problems: { row: number; message: string }[];
};

const MAX_BYTES = 5_000_000;

/** Headings without case, punctuation or currency. Of several patterns, the first that a file has wins. */
const headings = {
  day: [
    /^(txn|tran|trans|transaction|post|posting)?(posted)?(date|dt)(time)?$/,
    /^value(date|dat|dt)$/,
  ],
  narration: [
    /^(transaction|txn)?(narration|description|particulars|remarks|details)$/,
  ],
  reference: [/ref|utr/, /chq|cheque/],
  credit: [/^(deposits?|credits?|cr)(amount|amt)?(cr)?$/],
  debit: [/^(withdrawals?|debits?|dr)(amount|amt)?(dr)?$/],
  amount: [/^(transaction|txn)?(amount|amt)$/],
  direction: [
    /^(drcr|crdr|debitcredit|creditdebit)$/,
    /^(transaction|txn)?type$/,
  ],
};

type Cells = Record<keyof typeof headings, string>;

function columnsOf(header: string[]): Record<keyof Cells, number> {
  const names = header.map((name) =>
    name.toLowerCase().replace(/\b(in )?(inr|rs)\b|[^a-z]/g, ""),
  );
  return Object.fromEntries(
    keysOf(headings).map((column) => [
      column,
      headings[column]
        .map((pattern) => names.findIndex((name) => pattern.test(name)))
        .find((index) => index >= 0) ?? -1,
    ]),
  ) as Record<keyof Cells, number>;
}

function isHeader(cells: string[]): boolean {
  const { day, narration, credit, amount } = columnsOf(cells);
  return day >= 0 && narration >= 0 && (credit >= 0 || amount >= 0);
}

async function readWorkbook(bytes: Uint8Array): Promise<Sheet | null> {
  const { read, utils } = await import("@e965/xlsx");
  let sheets;
  try {
    // `raw` keeps the text of an HTML table, whose dates would be read month-first.
    sheets = Object.values(
      read(bytes, { raw: true, cellDates: true, dense: true }).Sheets,
    );
  } catch (cause) {
    throw new ImportError(
      "This workbook cannot be opened. If it has a password, save a copy without one.",
      { cause },
    );
  }
  for (const sheet of sheets) {
    const grid = utils
      .sheet_to_json<(string | number | Date)[]>(sheet, {
        header: 1,
        range: 0,
        defval: "",
        UTC: true,
      })
      .map((row) =>
        row.map((cell) => {
          if (cell instanceof Date) return cell.toISOString().slice(0, 10);
          return cleanCell(
            String(typeof cell === "number" ? toPaise(cell) / 100 : cell),
          );
        }),
      );
    const headerIndex = grid.findIndex(isHeader);
    if (headerIndex >= 0) return { grid, headerIndex };
  }
  return null;
}

/** Some banks' ".xls" is text with tabs, and others' is an HTML table. */
async function readSheet(bytes: Uint8Array): Promise<Sheet> {
  if (bytes.length > MAX_BYTES)
    throw new ImportError("This file is over 5 MB. Export a shorter period.");
  const start = new TextDecoder().decode(bytes.subarray(0, 100)).trimStart();
  if (start.startsWith("%PDF"))
    throw new ImportError(
      "This is a PDF. Download the statement as Excel or CSV instead.",
    );
  const sheet =
    isWorkbook(bytes) || start.startsWith("<")
      ? await readWorkbook(bytes)
      : readCsv(bytes, isHeader);
  if (!sheet)
    throw new ImportError(
      "No header row was found. A statement needs columns for the date, the narration and the amount.",
    );
  return sheet;
}

/** Here "Cr" means credit, not crore. Null if it is no amount. */
function readAmount(text: string): { amount: number; mark: string } | null {
  if (/^(₹|rs\.?|inr)?\s*[-–—]?$/i.test(text)) return { amount: 0, mark: "" };
  const mark = /(cr|dr)\.?\)?$/i.exec(text)?.[1] ?? "";
  const figure = text.replace(/\(?(cr|dr)\.?\)?$/i, "").trim();
  const negative = /^\D*[-−(]|\d-$/.test(figure);
  const digits = figure
    .replace(/\/-$/, "")
    .replace(/[-−+()]/g, "")
    .trim()
    .replace(/^\./, "0.");
  const amount = /\d\s*[lc]|\d[-−+]\d/i.test(figure)
    ? null
    : parseRupees(digits);
  return amount === null ? null : { amount: negative ? -amount : amount, mark };
}

/** Money in is positive and money out negative. A string says what is wrong. */
function movementOf(
  cells: Cells,
  hasCreditColumn: boolean,
  isSigned: boolean,
): number | string {
  const text = hasCreditColumn ? cells.credit : cells.amount;
  const read = readAmount(text);
  if (!read) return `"${text}" is not an amount.`;
  if (hasCreditColumn) {
    const debit = readAmount(cells.debit)?.amount;
    if (read.amount === 0) return -Math.abs(debit ?? 0);
    return debit === 0 ? read.amount : "It has both a debit and a credit.";
  }
  const mark = read.mark || cells.direction;
  if (/^(c|cr|credit|deposit)\.?$/i.test(mark)) return read.amount;
  if (/^(d|dr|debit|withdrawal)\.?$/i.test(mark)) return -Math.abs(read.amount);
  return isSigned || read.amount === 0
    ? read.amount
    : "It does not say whether it is a credit or a debit.";
}

/** The number that UPI, IMPS, NEFT or RTGS gave the transfer. It outlasts the bank's changes of wording. */
function transferNumber(text: string): string | undefined {
  return /(?<![a-z\d])(\d{12}|[a-z]{4}[a-z\d]{2}\d{10,16}|n\d{15})(?![a-z\d])/i
    .exec(text)?.[1]
    ?.toUpperCase();
}

/** Throws an ImportError if the file as a whole cannot be trusted. */
export async function readStatement(bytes: Uint8Array): Promise<Statement> {
  const { grid, headerIndex } = await readSheet(bytes);
  const header = grid[headerIndex] ?? [];
  const columns = columnsOf(header);
  // Under this heading come totals, which would read as one more line.
  const summary = grid.findIndex(
    (values, index) =>
      index > headerIndex &&
      /^(statement|account) summary/i.test(values.join("")),
  );
  const rows = grid
    .map((values, index) => ({
      row: index + 1,
      values,
      cells: Object.fromEntries(
        keysOf(columns).map((name) => [name, values[columns[name]] ?? ""]),
      ) as Cells,
    }))
    .slice(headerIndex + 1, summary < 0 ? undefined : summary)
    .filter(({ values }) => /\d/.test(values.join("")) && !isHeader(values));

  const monthFirst = rows.find(({ cells }) => isMonthFirst(cells.day));
  if (monthFirst)
    throw new ImportError(
      `Row ${String(monthFirst.row)} has the date ${monthFirst.cells.day}, with the month first. Save dates day-first, as 31/03/2021.`,
    );

  const isSigned =
    columns.direction < 0 &&
    rows.some(({ cells }) => (readAmount(cells.amount)?.amount ?? 0) < 0);
  const statement: Statement = { credits: [], debits: 0, problems: [] };
  const seen = new Map<string, number>();
  for (const { row, values, cells } of rows) {
    const day = parseDay(cells.day);
    const amount = values.slice(header.length).some(Boolean)
      ? "It has more cells than the header, so its amounts may be in the wrong columns."
      : movementOf(cells, columns.credit >= 0, isSigned);
    const isTotal = [cells.day, cells.narration].some((text) =>
      /^((grand |sub ?)?totals?|(opening|closing) balance|(balance )?(brought|carried) forward|[bc]\/f)\W*$/i.test(
        text,
      ),
    );
    if (isTotal || amount === 0 || (!day && !cells.narration)) continue;

    if (typeof amount === "string")
      statement.problems.push({ row, message: amount });
    else if (amount < 0) statement.debits++;
    else if (!day)
      statement.problems.push({
        row,
        message: `"${cells.day}" is not a date.`,
      });
    else {
      const number =
        transferNumber(cells.narration) ?? transferNumber(cells.reference);
      const words = cells.narration
        .toUpperCase()
        .replace(/[^A-Z\d]/g, "")
        .slice(0, 120);
      // Two equal payments on one day are told apart by their order.
      const line = [day, toPaise(amount), number ?? words].join("|");
      seen.set(line, (seen.get(line) ?? 0) + 1);
      statement.credits.push({
        row,
        day,
        amount,
        narration: cells.narration.replace(/\s+/g, " "),
        reference: number ?? cells.reference.replace(/^[0\W]*$/, ""),
        key: `${line}|${String(seen.get(line))}`,
      });
    }
  }
  if (
    statement.credits.length + statement.debits + statement.problems.length ===
    0
  )
    throw new ImportError(
      "The file has a header but no transactions under it.",
    );
  return statement;
}
