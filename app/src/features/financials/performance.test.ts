import { expect, test } from "vitest";
import { estimateTax, returnSincePurchase, yearOf } from "./performance";
import { xirr } from "./xirr";

const flows = (byDay) =>
  Object.entries(byDay).map(([day, amount]) => ({ day, amount }));

test("XIRR of uneven flows agrees with a spreadsheet's", () => {
  const rate = xirr(
    flows({
      "2008-01-01": -10000,
      "2008-03-01": 2750,
      "2008-10-30": 4250,
      "2009-02-15": 3250,
      "2009-04-01": 2750,
    }),
  );
  expect(rate).toBeCloseTo(0.37336253, 7);
});

test("XIRR counts days over 365, so a leap year earns a little less", () => {
  expect(xirr(flows({ "2023-01-01": -100, "2024-01-01": 110 }))).toBeCloseTo(
    0.1,
    8,
  );
  expect(xirr(flows({ "2024-01-01": -100, "2025-01-01": 110 }))).toBeCloseTo(
    1.1 ** (365 / 366) - 1,
    8,
  );
});

test("XIRR finds a loss, in any order of flows", () => {
  expect(xirr(flows({ "2023-01-01": 64, "2021-01-01": -100 }))).toBeCloseTo(
    -0.2,
    8,
  );
});

test("XIRR has no answer without money going both ways", () => {
  expect([xirr([]), xirr(flows({ "2023-01-01": 5, "2024-01-01": 5 }))]).toEqual(
    [null, null],
  );
});

const flat = {
  id: "flat",
  cost: 5000000,
  purchased_on: "2025-01-01",
  current_value: 5200000,
};
const inherited = {
  id: "inherited",
  cost: 0,
  purchased_on: null,
  current_value: 9000000,
};

test("a property with no cost adds to income but not to yield", () => {
  const totals = [
    { property_id: "flat", rent: 300000, income: 310000, expenses: 50000 },
    { property_id: "inherited", rent: 100000, income: 100000, expenses: 0 },
  ];
  expect(
    yearOf(
      [
        { property_id: "flat", cost: 5000000 },
        { property_id: "inherited", cost: 0 },
      ],
      totals,
    ),
  ).toEqual({
    income: 410000,
    expenses: 50000,
    grossYield: 0.06,
    netYield: 0.05,
  });
});

test("the return since purchase counts rent and today's value", () => {
  const rent = [{ property_id: "flat", entered_on: "2026-01-01", net: 300000 }];
  expect(
    returnSincePurchase([flat, inherited], rent, "2026-01-01"),
  ).toBeCloseTo(0.1, 8);
});

const rule = (key) =>
  ({ standard_deduction_percent: 30, income_tax_percent: 31.2 })[key];

test("tax is on rent, less municipal tax, less 30% of the rest, less interest", () => {
  const estimate = estimateTax(
    [
      {
        rent: 720000,
        property_tax: 20000,
        loan_interest: 190000,
        tax_deducted: 14400,
      },
    ],
    rule,
  );
  expect(estimate).toMatchObject({
    deduction: 210000,
    income: 300000,
    tax: 93600,
    balance: 79200,
  });
});

test("a loss owes no tax, and an empty property's municipal tax is not deducted", () => {
  const estimate = estimateTax(
    [{ rent: 0, property_tax: 9000, loan_interest: 50000, tax_deducted: 0 }],
    rule,
  );
  expect(estimate).toMatchObject({ municipalTax: 0, income: -50000, tax: 0 });
});
