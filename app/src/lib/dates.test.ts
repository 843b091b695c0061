import { expect, test } from "vitest";
import {
  addMonths,
  dayInIndia,
  financialYear,
  financialYearLabel,
  financialYearOf,
  monthsOf,
} from "./dates";

test("the financial year turns on 1 April", () => {
  expect(["2026-03-31", "2026-04-01"].map(financialYearOf)).toEqual([
    2025, 2026,
  ]);
  expect(financialYearLabel(2099)).toBe("FY 2099-00");
  const months = monthsOf(financialYear(2025));
  expect([months.length, months[0], months[11]]).toEqual([
    12,
    "2025-04",
    "2026-03",
  ]);
});

test("adding months stops at the end of a short month", () => {
  expect(
    [1, 2, 13, -2].map((months) => addMonths("2024-01-31", months)),
  ).toEqual(["2024-02-29", "2024-03-31", "2025-02-28", "2023-11-30"]);
});

test("the day turns at midnight in India", () => {
  expect(
    ["2026-03-31T18:29:59Z", "2026-03-31T18:30:00Z"].map(dayInIndia),
  ).toEqual(["2026-03-31", "2026-04-01"]);
});
