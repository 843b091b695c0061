import Papa from "papaparse";
import { expect, test } from "vitest";
import { toCsv } from "./csv-export";

test.each(["=1+1", "+91 98", "-2+3", "@SUM(A1)", "\t=1", "  =1", "=1\n+2"])(
  "%j cannot become a formula",
  (text) => {
    expect(Papa.parse(toCsv([[text, "x"]]), { delimiter: "," }).data).toEqual([
      [`'${text}`, "x"],
    ]);
  },
);

test("numbers and plain text are left alone", () => {
  expect(toCsv([[-12.5, null, 'Flat "A", Pune']])).toBe(
    '-12.5,,"Flat ""A"", Pune"',
  );
});
