import { expect, test, vi } from "vitest";
import { answer } from "./answer";

vi.mock("@/lib/supabase", () => ({}));
vi.setSystemTime("2026-03-10T06:00:00Z");

const property = (
  id,
  name,
  city,
  property_type,
  cost,
  monthly_rent,
  tenant_name,
) => ({
  id,
  name,
  city,
  property_type,
  cost,
  purchase_price: cost,
  current_value: cost * 1.2,
  monthly_rent,
  tenant_name,
});
const properties = [
  property(
    "a",
    "Lands End",
    "Mumbai",
    "apartment",
    10000000,
    50000,
    "Asha Rao",
  ),
  property("b", "Hill Top", "Pune", "villa", 5000000, 0, null),
  property(
    "c",
    "Lake View",
    "Bangalore",
    "apartment",
    2000000,
    20000,
    "Zoya Merchant",
  ),
];
const tenancy = (
  { id, name, property_type, tenant_name, monthly_rent },
  arrears,
  ends_on,
) => ({
  id,
  lease_id: id,
  lease_ids: [id],
  property_id: id,
  property_name: name,
  property_type,
  tenant_name,
  tenant_id: tenant_name,
  tenant_kind: "individual",
  status: "active",
  starts_on: "2025-01-05",
  ends_on,
  monthly_rent,
  arrears,
  credit: 0,
  deposit_held: 2 * monthly_rent,
});
const request = (title, raised_by, status, cost) => ({
  title,
  raised_by,
  status,
  property_id: "a",
  created_at: "2026-03-01",
  cost,
});
const records = {
  isTenant: false,
  properties,
  tenancies: [
    tenancy(properties[0], 20000, "2026-03-31"),
    tenancy(properties[2], 0, "2026-04-30"),
  ],
  requests: [
    request("Tap leaks", "Asha Rao", "open", null),
    request("Paint", "owner", "in_progress", 600),
  ],
  duties: [
    {
      title: "Pay the property tax",
      property_id: "b",
      properties: properties[1],
      due_on: "2026-04-15",
      completed_on: null,
    },
  ],
  documents: [],
  deals: [
    {
      title: "Sell the plot",
      client_name: "Suresh Babu",
      kind: "sale",
      stage: "lead",
      value: 100000,
      commission_percent: 1.125,
    },
  ],
};

const lines = [
  ["a", "2024-06-01", "repairs", 700],
  ["a", "2024-07-01", "insurance", 9000],
  ["a", "2025-05-05", "rent", 50000],
  ["a", "2026-02-05", "rent", 30000],
  ["c", "2026-02-06", "rent", 20000],
  ["b", "2026-02-20", "property_tax", 4000],
].map(([id, entered_on, category, amount]) => ({
  property_id: id,
  property_name: properties.find((each) => each.id === id).name,
  entered_on,
  category,
  amount,
  is_income: category === "rent",
}));
const ledger = async ({ from, to }) =>
  lines.filter(({ entered_on }) => entered_on >= from && entered_on <= to);
const sources = {
  ledger,
  receipts: async (period) =>
    (await ledger(period))
      .filter(({ is_income }) => is_income)
      .map(({ property_id, entered_on, amount }) => ({
        tenancy_id: property_id,
        paid_on: entered_on,
        amount,
        method: property_id === "a" ? "cheque" : "upi",
      })),
  dues: async (id, { from, to }) =>
    id === "c" && from <= "2026-04-05" && to >= "2026-04-05"
      ? [{ due_on: "2026-04-05", amount: 20000, outstanding: 20000 }]
      : [],
};

test.each([
  ["Who owes rent?", "₹20,000 is overdue on 1 lease. Asha Rao"],
  ["Who hasn’t paid?", "₹20,000 is overdue"],
  ["May I know who is behind on rent?", "₹20,000 is overdue"],
  ["Does Zoya owe anything?", "No rent is overdue."],
  ["Any arrears in Pune?", "No rent is overdue."],
  ["Which tenants are not in arrears?", "Paid up: 1 of 2"],
  ["How much rent is due next month?", "₹20,000 falls due in Apr 2026"],
  ["When is Zoya's rent due?", "₹20,000 on 5 Apr 2026"],
  ["When did Asha last pay?", "₹30,000 on 5 Feb 2026"],
  ["How much was paid by UPI last month?", "₹20,000 was paid"],
  ["Deposits outside Mumbai", "₹40,000 is held"],
  ["What is Asha Rao's rent?", "Rent is ₹50,000 a month"],
  ["Which tenants pay under 25k?", "Zoya Merchant: ₹20,000."],
  ["Leases ending next month", "1 lease ends in Apr 2026. Zoya Merchant"],
  ["Which leases end soon?", "2 leases end"],
  ["Which properties are occupied?", "2 properties are let, out of 3."],
  ["Which properties have no tenant?", "1 property is vacant"],
  ["Flats in Bengaluru", "1 property. Lake View"],
  ["What is Lands End worth?", "Value today: ₹1,20,00,000"],
  ["Two cheapest properties", "Lake View: ₹24,00,000; Hill Top: ₹60,00,000."],
  ["what is my yield", "Gross yield is 4.94%."],
  ["Average yield of my flats", "Gross yield is 7.00%."],
  ["Repairs last year", "Repairs in FY 2024-25: ₹700."],
  ["How much did I spend last year?", "Expenses in FY 2024-25: ₹9,700."],
  [
    "Expenses other than repairs in FY25",
    "without repairs in FY 2024-25: ₹9,000.",
  ],
  ["What did I earn last month?", "Income in Feb 2026: ₹50,000."],
  ["Profit in February", "leaving ₹46,000."],
  ["May I know the income in May?", "Income in May 2025: ₹50,000."],
  ["What did I earn last March?", "Income in Mar 2025: ₹0."],
  ["Income from January to March?", "1 Jan 2026 – 31 Mar 2026: ₹50,000."],
  ["Income in 2025-2026?", "Income in FY 2025-26: ₹1,00,000."],
  ["Which property earned the most this year?", "Highest: Lands End: ₹80,000."],
  ["Which month had the highest expenses?", "Highest: Jul 2024: ₹9,000."],
  ["Has Asha paid her rent?", "₹20,000 is overdue today. ₹80,000 was paid"],
  ["Open repairs at Asha's flat", "2 repairs are not yet resolved."],
  ["Any complaints from Asha?", "1 repair is recorded"],
  ["When is the property tax due?", "Hill Top: due on 15 Apr 2026"],
  ["Which leases are up for renewal?", "2 leases end in the next 60 days"],
  ["Income from April till date", "1 Apr 2025 – 10 Mar 2026: ₹1,00,000."],
  ["Which properties have insurance?", "no such document on file"],
  [
    "How many repairs cost more than 500?",
    "1 repair is recorded, costing ₹600",
  ],
  ["Which properties earned over 50k?", "1 found: Lands End: ₹80,000."],
  ["What did Hill Top cost me?", "Purchase price: ₹50,00,000"],
  ["How much rent will I get each month?", "Rent is ₹70,000 a month"],
  ["Commission on my pipeline", "commission of ₹1,125"],
])("answers %j", async (question, expected) => {
  const { text, understood } = await answer(question, records, sources);
  expect(text).toContain(expected);
  expect(understood).not.toBeNull();
});

test("shows what it understood, and links to the rows", async () => {
  expect(
    await answer("Rent collected in Bombay last month", records, sources),
  ).toMatchObject({
    understood: "Rent received in Feb 2026 · Mumbai",
    links: [
      { label: "Lands End: ₹30,000", to: "/financial?property=a&year=2025" },
    ],
  });
});

test.each([
  "Will it rain?",
  "Does Ramesh owe anything?",
  "Vacant properties in Delhi",
  "Who owed rent last year?",
  "What was my yield last year?",
  "What will I earn next year?",
  "Rent and deposit of Zoya",
  "Income this year and last year",
  "Income except Pune and Mumbai",
  "How much do I owe?",
  "How much have I paid this year?",
  "Which tenants have left?",
  "Is the rent up?",
  "Who paid late?",
  "What is my net yield?",
  "How much rent have I collected from April?",
  "Was my income above 90,000?",
  "Show expenses over 1,000",
  "Which property costs me the most?",
  "How much can I get for Hill Top?",
  "What will Zoya's rent be?",
])("declines %j", async (question) => {
  expect(await answer(question, records, sources)).toMatchObject({
    understood: null,
    links: [],
  });
});

test("a tenant's 'I' is the one who owes", async () => {
  const tenant = {
    ...records,
    isTenant: true,
    properties: [],
    tenancies: records.tenancies.slice(0, 1),
  };
  expect((await answer("How much do I owe?", tenant, sources)).text).toContain(
    "₹20,000 is overdue",
  );
});

test("a word that it does not know, put anywhere in a question, makes it decline", async () => {
  for (const question of [
    "Who owes rent",
    "Repairs last year",
    "Leases ending next month",
    "Value of my flats",
  ]) {
    const words = question.split(" ");
    for (let at = 0; at <= words.length; at++) {
      const asked = words.toSpliced(at, 0, "unfurnished").join(" ");
      expect(
        (await answer(asked, records, sources)).understood,
        asked,
      ).toBeNull();
    }
  }
});
