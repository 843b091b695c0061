import { utils, write } from "@e965/xlsx";
import { expect, test } from "vitest";
import { readStatement } from "./read-statement";

const read = (file) => readStatement(new Uint8Array(Buffer.from(file)));

const NARRATION = "UPI/607112345678/ASHA RAO";

function workbook(bookType) {
  const sheet = utils.aoa_to_sheet([
    ["Account statement"],
    [],
    [
      "S No.",
      "Value Date",
      "Transaction Date",
      "Transaction Remarks",
      "Withdrawal Amount (INR )",
      "Deposit Amount (INR )",
    ],
    [
      1,
      "04/04/2026",
      { t: "n", v: 46115, z: "dd/mm/yyyy" },
      NARRATION,
      0,
      125000.5,
    ],
    [2, "05/04/2026", "05/04/2026", "ATM", 200, 0],
  ]);
  return write(utils.book_new(sheet), { type: "buffer", bookType });
}

test.each(
  Object.entries({
    "withdrawal and deposit columns between rules of stars, and a summary": `Statement of account\n\nDate,Narration,Chq./Ref.No.,Value Dt,Withdrawal Amt.,Deposit Amt.,Closing Balance\n********,****,****,****,****,****,****\n03/04/26,${NARRATION},0000607112345678,03/04/26,,125000.50,1\n05/04/26,ATM,0,05/04/26,200.00,,1\n\nSTATEMENT SUMMARY :-\nOpening Balance,,,,Debits,Credits\n10,20,,,200.00,125000.50`,
    "tabs, and months by name": `Account Name :\tA\nTxn Date\tValue Date\tDescription\tRef No./Cheque No.\t        Debit\tCredit\tBalance\n3 Apr 2026\t3 Apr 2026\tBY TRANSFER-${NARRATION}--\t\t \t1,25,000.50\t1\n5 Apr 2026\t5 Apr 2026\tATM\t\t200.00\t \t1`,
    "one amount column and a Dr / Cr column": `Sl. No.,Transaction Date,Description,Amount,Dr / Cr,Balance,Dr / Cr\n1,03-04-2026 10:15:00,${NARRATION},"1,25,000.50",CR,1,CR\n2,05-04-2026,ATM,200.00,DR,1,CR`,
    "amounts marked Cr, which is not crore": `Date;Particulars;Amount\n03-Apr-2026;${NARRATION};1,25,000.50 Cr\n05-Apr-2026;ATM;200.00(Dr)\n;Total;1,24,800.50 Cr`,
    "signed amounts": `Date,Details,Amount (₹)\n2026-04-03,${NARRATION},+125000.50\n2026-04-05,ATM,-200`,
    "an HTML table named .xls": `<html><table><tr><td>Tran Date</td><td>PARTICULARS</td><td>DR</td><td>CR</td></tr><tr><td>03/04/2026</td><td>${NARRATION}</td><td></td><td>125000.50</td></tr><tr><td>05/04/2026</td><td>ATM</td><td>200</td><td></td></tr></table></html>`,
    "an .xlsx workbook": workbook("xlsx"),
    "an .xls workbook": workbook("xls"),
  }),
)("a statement with %s gives the same line", async (_, file) => {
  expect(await read(file)).toMatchObject({
    credits: [
      {
        day: "2026-04-03",
        amount: 125000.5,
        reference: "607112345678",
        key: "2026-04-03|12500050|607112345678|1",
      },
    ],
    debits: 1,
    problems: [],
  });
});

test("two equal credits on one day are two lines", async () => {
  const { credits } = await read(
    "Date,Narration,Credit\n03/04/26,CASH,500\n03/04/26,CASH,500",
  );
  expect(new Set(credits.map(({ key }) => key)).size).toBe(2);
});

test("a row that cannot be trusted is named, and not guessed at", async () => {
  const { credits, problems } = await read(
    "Date,Narration,Debit,Credit\n31/02/26,A,,1\n03/04/26,B,,1.234\n03/04/26,C,5,5\n03/04/26,D,,1,500",
  );
  expect(credits).toEqual([]);
  expect(problems.map(({ row, message }) => `${row} ${message}`)).toEqual([
    '2 "31/02/26" is not a date.',
    '3 "1.234" is not an amount.',
    "4 It has both a debit and a credit.",
    expect.stringContaining("5 It has more cells"),
  ]);
});

test.each([
  ["%PDF-1.7", "This is a PDF"],
  ["Name,City\nA,Pune", "No header row"],
  ["Date,Narration,Credit\n", "no transactions"],
  ["Date,Narration,Credit\n04/03/2026,A,1\n04/30/2026,B,1", "month first"],
  ["PK\x03\x04", "cannot be opened"],
])("refuses %j", async (file, message) => {
  await expect(read(file)).rejects.toThrow(message);
});
