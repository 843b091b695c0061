import { expect, test, vi } from "vitest";
import { answer } from "./answer";

vi.mock("@/lib/supabase", () => ({}));
vi.setSystemTime("2026-03-10T06:00:00Z");

const records = {
  properties: [
    {
      id: "a",
      name: "Lands End",
      city: "Mumbai",
      cost: 10000000,
      current_value: 12000000,
      monthly_rent: 50000,
      tenant_name: "Asha Rao",
    },
    {
      id: "b",
      name: "Hill Top",
      city: "Pune",
      cost: 5000000,
      current_value: 6000000,
      monthly_rent: 0,
      tenant_name: null,
    },
  ],
  leases: [
    {
      id: "l",
      property_id: "a",
      tenant_name: "Asha Rao",
      status: "active",
      monthly_rent: 50000,
      arrears: 20000,
      ends_on: "2026-03-31",
    },
  ],
  requests: [],
  duties: [],
  documents: [],
  deals: [],
};

const totals = async ({ from, to }) =>
  from === "2026-02-01" && to === "2026-02-28"
    ? [
        { property_id: "a", income: 50000, expenses: 4000 },
        { property_id: "b", income: 0, expenses: 1000 },
      ]
    : [];

test.each([
  ["Who owes rent?", "Across your records: ₹20,000 is overdue on 1 lease."],
  ["Who hasn’t paid?", "₹20,000 is overdue"],
  ["Any arrears in Pune?", "For Pune: No rent is overdue."],
  ["What is Lands End worth?", "For Lands End: 1 property is worth ₹1.2 Cr"],
  ["What is Asha Rao's rent?", "For Asha Rao: Rent is ₹50,000 a month"],
  ["Which leases end soon?", "1 lease ends"],
  ["what is my yield", "Gross yield is 4.00%."],
  [
    "What did I earn last month?",
    "In Feb 2026, income was ₹50,000 and expenses ₹5,000, leaving ₹45,000.",
  ],
  ["Income in February?", "In Feb 2026, income was ₹50,000"],
  ["How much did I spend last year?", "In FY 2024-25"],
  ["What did I earn last week?", "by month or by financial year"],
  ["Income from January to March?", "by month or by financial year"],
  ["Income from 2022 to 2025?", "by month or by financial year"],
  ["Income in 2024-2025?", "In FY 2024-25"],
  ["What did I earn last March?", "In Mar 2025"],
  ["Will it rain?", "I did not understand"],
])("%s", async (question, expected) => {
  expect((await answer(question, records, totals)).text).toContain(expected);
});
