import { expect, test } from "vitest";
import { parseDay } from "@/lib/import/parse-day";
import { readProperties } from "./read-properties";

const read = (file, existing) =>
  readProperties(typeof file === "string" ? Buffer.from(file) : file, existing);

const plain =
  'Name,City,Purchase date,Purchase price\nCafé View,Pune,03/04/2021,"12,34,567"\n';

test.each(
  Object.entries({
    plain,
    "a byte-order mark and CRLF": `\uFEFF${plain.replaceAll("\n", "\r\n")}`,
    "semicolons under a title":
      "My flats, 2026;;;\n;;;\nName;City;Purchase date;Purchase price\nCafé View;Pune;03.04.2021;₹12,34,567\n;;;\n",
    "a sep line":
      "sep=;\nName;City;Purchase date;Purchase price\nCafé View;Pune;3-Apr-21;Rs. 1234567/-",
    tabs: "Name\tCity\tPurchase date\tPurchase price\r\nCafé View\tPune\t44289\t1234567.00\r\n",
    "other headings in another order":
      "COST (₹), town ,Property_Name,Bought on\n12.34567 lakh,Pune,Café View,2021-04-03T00:00:00",
  }),
)("reads a file with %s", (_, file) => {
  const { ready, problems } = read(file);
  expect(problems).toEqual([]);
  expect(ready.map(({ property }) => property)).toMatchObject([
    {
      name: "Café View",
      city: "Pune",
      purchased_on: "2021-04-03",
      purchase_price: 1234567,
    },
  ]);
});

test.each(["latin1", "utf16le"])("says how to save a file in %s", (encoding) =>
  expect(() => read(Buffer.from(plain, encoding))).toThrow("CSV UTF-8"),
);

test("names each bad row by its number in the sheet, and keeps the good ones", () => {
  const { ready, problems } = read(
    [
      "Title row",
      "Name,City,Type,Price,Purchase date",
      "Good,Pune,Flat,10 L,",
      "",
      "Nowhere,,Flat,,",
      "Odd,Pune,Castle,lots,31/02/2021",
      "Split,Pune,Flat,12,34,567,",
      "good,PUNE,,,",
      "Owned,Goa,,,",
    ].join("\n"),
    [{ name: "Owned", city: "Goa" }],
  );
  expect(ready.map(({ row }) => row)).toEqual([3]);
  expect(problems).toEqual([
    { row: 5, message: "City: This is required." },
    {
      row: 6,
      message: expect.stringMatching(
        /price "lots".*Type "Castle".*date "31\/02\/2021"/,
      ),
    },
    { row: 7, message: expect.stringContaining("more cells than the header") },
    { row: 8, message: expect.stringContaining("already") },
    { row: 9, message: expect.stringContaining("already") },
  ]);
});

test.each([
  "Price (lakh)",
  "Price (लाख)",
  "Price ($)",
  "Cost £",
  "Stamp duty (%)",
])("reports the column %s instead of reading it as rupees", (heading) => {
  const { ready, ignoredHeadings } = read(`Name,City,${heading}\nA,Pune,45`);
  expect(ready[0].property).toMatchObject({
    purchase_price: null,
    stamp_duty: null,
  });
  expect(ignoredHeadings).toEqual([heading]);
});

test.each(["Price (₹)", "Price in ₹", "Price (Rs.)", "Price (?)"])(
  "reads the column %s as rupees",
  (heading) => {
    const { ready } = read(`Name,City,${heading}\nA,Pune,45`);
    expect(ready[0].property.purchase_price).toBe(45);
  },
);

test("an area of 2.000 may be two thousand, so it is not read as 2", () => {
  const { ready, problems } = read(
    "Name;City;Area\nA;Pune;2.000\nB;Pune;2000.00",
  );
  expect(problems.map(({ row }) => row)).toEqual([2]);
  expect(ready[0].property.area_sqft).toBe(2000);
});

test("reads an accountant's blank, a decimal area and half a bedroom", () => {
  const { ready, problems } = read(
    "Name,City,Price,Area,Bedrooms\nA,Pune, ₹ -  ,1050.5,2.5 BHK",
  );
  expect(problems).toEqual([]);
  expect(ready[0].property).toMatchObject({
    purchase_price: null,
    area_sqft: 1050.5,
    bedrooms: 2.5,
  });
});

test("a property is a repeat under its city's other name", () => {
  const { problems } = read("Name,City\nA,BANGALORE", [
    { name: "A", city: "Bengaluru" },
  ]);
  expect(problems).toEqual([
    { row: 2, message: expect.stringContaining("already") },
  ]);
});

test.each([
  ["", "No header row"],
  ["Flat,Pune\n", "No header row"],
  ["Name,City\n", "no rows"],
  ["PK\x03\x04", "Excel workbook"],
  ['Name,City\n"A,Pune\nB,Goa', "never closed"],
  ["Name,City,Price,Cost\nA,Pune,1,2", "repeats"],
  [
    "Name,City,Purchase date\nA,Pune,04/03/2021\nB,Pune,03/31/2021",
    "Row 3 has the date 03/31/2021",
  ],
])("refuses %j", (file, message) => {
  expect(() => read(file)).toThrow(message);
});

test.each([
  ["1st March 2020", "2020-03-01"],
  ["Sept 5, 2019", "2019-09-05"],
  ["29/02/2024 10:30 AM", "2024-02-29"],
  ["1/2/98", "1998-02-01"],
  ["15-Jan-27", "2027-01-15"],
  ["29/02/2023", null],
  ["2021", null],
  ["44286", "2021-03-31"],
  ["99999", null],
  ["March 2020", null],
])("the date %s is %s", (text, day) => {
  expect(parseDay(text)).toBe(day);
});
