import { expect, test } from "vitest";
import { grossOf, matchCredits } from "./match";

const payer = (id, tenant_name, rent, more = {}) => ({
  id,
  tenant_name,
  monthly_rent: rent,
  arrears: rent,
  tdsPercent: 0,
  ...more,
});
const payers = [
  payer("0a1b2c3d", "Asha Rao", 30000, { tenant_phone: "+91 55502 00001" }),
  payer("b", "Bala Rao", 30000),
  payer("c", "Nimbus Analytics", 200000, { tdsPercent: 10 }),
];
const credit = (narration, amount) => ({
  day: "2026-04-03",
  narration,
  amount,
  reference: "",
  key: "line",
});

test.each([
  ["UPI/ASHA RAO/rent", 30000, "Asha Rao", true],
  ["UPI/K SINGH/AG0A1B2C3D Rent", 1000, "Asha Rao", true],
  ["UPI/5550200001@sample", 30000, "Asha Rao", true],
  ["NEFT NIMBUS ANALYTICS PVT", 180000, "Nimbus Analytics", true],
  ["IMPS ASHA RAO", 60001, "Asha Rao", false],
  ["CLG 000123", 180000, "Nimbus Analytics", false],
  ["NEFT MR RAO", 30000, undefined, false],
  ["UPI/NATASHA RAORANE", 5, undefined, false],
])("%s for %d is from %s, ticked: %s", (narration, amount, name, sure) => {
  const [match] = matchCredits([credit(narration, amount)], payers, []);
  expect([match.payer?.tenant_name, match.sure]).toEqual([name, sure]);
});

test("tax is added back only to what a due comes to after tax", () => {
  expect(grossOf(180000, payers[2])).toEqual({
    amount: 200000,
    tax_deducted: 20000,
  });
  expect(grossOf(90000, payers[2])).toEqual({ amount: 90000, tax_deducted: 0 });
});

test.each([
  ["typed in by hand", { bank_line: null }],
  ["imported under other wording", { bank_line: "another" }],
  ["imported", { bank_line: "line" }],
  ["imported and reversed", { bank_line: "line", cancelled_on: "2026-04-09" }],
])("a credit that was %s is not ticked", (_, stored) => {
  const receipt = {
    tenancy_id: "0a1b2c3d",
    paid_on: "2026-04-01",
    amount: 30000,
    tax_deducted: 0,
    ...stored,
  };
  const [match] = matchCredits([credit("UPI/ASHA RAO", 30000)], payers, [
    receipt,
  ]);
  expect(match.sure).toBe(false);
});

test("lines are ticked only as far as the tenant owes", () => {
  const lines = ["first", "second"].map((key) => ({
    ...credit("UPI/ASHA RAO", 30000),
    key,
  }));
  expect(matchCredits(lines, payers, []).map(({ sure }) => sure)).toEqual([
    true,
    false,
  ]);
});
