import { expect, test } from "vitest";
import { depositCap, rulesOn, tdsPercent } from "./letting-rules";

const defaults = Object.entries({
  tds_monthly_rent: 50000,
  tds_individual_percent: 2,
  tds_business_percent: 10,
  tds_non_resident_percent: 31.2,
  deposit_home_months: 2,
  deposit_commercial_months: 6,
}).map(([key, value]) => ({
  key,
  value,
  owner_id: null,
  effective_from: "2025-04-01",
}));
const rule = rulesOn(defaults, "2026-01-01");

test.each([
  [50000, "individual", false, 0],
  [50001, "individual", false, 2],
  [50001, "business", false, 10],
  [1000, "individual", true, 31.2],
])(
  "rent of %d from a(n) %s, non-resident landlord %s: %d%%",
  (monthly_rent, tenant_kind, landlord_is_non_resident, rate) => {
    expect(
      tdsPercent({ monthly_rent, tenant_kind, landlord_is_non_resident }, rule),
    ).toBe(rate);
  },
);

test("the deposit cap is two months for a home and six for a shop", () => {
  expect(
    ["villa", "shop"].map((property_type) =>
      depositCap({ monthly_rent: 10000, property_type }, rule),
    ),
  ).toEqual([20000, 60000]);
});

test("a user's figure applies from its date, and the default before", () => {
  const rules = [
    ...defaults,
    {
      key: "tds_individual_percent",
      value: 5,
      owner_id: "me",
      effective_from: "2026-04-01",
    },
  ];
  expect(
    ["2020-01-01", "2026-03-31", "2026-04-01"].map((day) =>
      rulesOn(rules, day)("tds_individual_percent"),
    ),
  ).toEqual([2, 2, 5]);
});
