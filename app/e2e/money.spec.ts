import { readFile } from "node:fs/promises";
import { expect, test } from "./fixtures";
import { button, field, link, panel, row, stat } from "./locators";
import { expectLive, remove, submit } from "./steps";

test("the dashboard's figures follow the records, live", async ({
  page,
  enter,
  landlord,
  sandbox,
}) => {
  await sandbox.setClock("2030-03-20T06:00:00Z");
  await enter(landlord, "/dashboard");
  await expect(stat(page, "Value")).toHaveText("₹60 L");
  await expect(stat(page, "Occupancy")).toHaveText("0%");
  await expect(panel(page, "Insights")).toContainText("1 property is vacant");
  await expectLive(page);

  const [lease] = await sandbox.sql(
    `insert into leases (property_id, tenant_name, starts_on, ends_on, monthly_rent)
     values ($1, 'Asha Rao', '2030-01-01', '2030-04-30', 25000) returning id`,
    [landlord.propertyId],
  );
  await expect(stat(page, "Monthly rent")).toHaveText("₹25,000");
  // 3,00,000 a year on 50,00,000.
  await expect(stat(page, "Gross yield")).toHaveText("6.00%");
  await expect(stat(page, "Occupancy")).toHaveText("100%");
  await expect(stat(page, "Arrears")).toHaveText("₹75,000");
  await expect(panel(page, "Leases ending soon")).toContainText(
    /Asha Rao.*in 41 days/,
  );

  await sandbox.sql(
    "insert into rent_payments (lease_id, paid_on, amount, method) values ($1, '2030-03-01', 60000, 'upi')",
    [lease.id],
  );
  await expect(panel(page, "Rent overdue")).toContainText("₹15,000");
  await expect(panel(page, "Cash flow")).toContainText("₹60,000 net");
});

test("ledger entries fall in the April-to-March year, export as text, and can be deleted", async ({
  page,
  enter,
  landlord,
  sandbox,
}) => {
  await sandbox.setClock("2030-04-05T06:00:00Z");
  await enter(landlord, "/financial");
  for (const entry of [
    { Category: "Property tax", Amount: "9,000", Date: "2030-03-31" },
    {
      Category: "Rent",
      Amount: "1,25,000.50",
      Date: "2030-04-01",
      "Note (optional)": "=1+1",
    },
  ]) {
    await button(page, "Add entry").click();
    await submit(
      page.getByRole("dialog"),
      { Property: "Test Flat", ...entry },
      "Save entry",
    );
  }
  await expect(stat(page, "Net")).toHaveText("₹1,25,000.50");

  const download = page.waitForEvent("download");
  await button(page, "Export CSV").click();
  expect(await readFile(await (await download).path(), "utf8")).toBe(
    '\uFEFFDate,Property,Category,Note,Income,Expense,Tax deducted\r\n2030-04-01,Test Flat,Rent,"\'=1+1",125000.5,,',
  );

  await field(page, "Financial year").selectOption("FY 2029-30");
  await expect(stat(page, "Net")).toHaveText("-₹9,000");
  await remove(page, "Delete the entry of ₹9,000");
  await expect(
    page.getByText("Nothing in the ledger for this year"),
  ).toBeVisible();
});

test("the ledger steps back when its page is emptied elsewhere", async ({
  page,
  enter,
  landlord,
  sandbox,
}) => {
  await sandbox.sql(
    `insert into ledger_entries (property_id, entered_on, category, amount)
     select $1::uuid, today(), 'rent', n from generate_series(1, 30) as n`,
    [landlord.propertyId],
  );
  await enter(landlord, "/financial");
  await expectLive(page);
  await button(page, "Next").click();
  await expect(row(page, "Test Flat")).toHaveCount(5);
  await sandbox.sql("delete from ledger_entries where amount between 4 and 30");
  await expect(row(page, "Test Flat")).toHaveCount(3);
  await expect(page.getByRole("alert")).toBeHidden();
});

test("totals, yields, XIRR, tax and the export stay right with 5,000 ledger rows", async ({
  page,
  enter,
  sandbox,
}) => {
  await sandbox.setClock("2030-03-31T06:00:00Z");
  const owner = await sandbox.createUser();
  await sandbox.sql(
    `insert into properties (id, owner_id, name, property_type, city, purchased_on, purchase_price, stamp_duty, current_value)
     select md5(n::text)::uuid, $1::uuid, 'Flat ' || n, 'apartment', 'Pune', '2029-03-31', 2350000, 150000, 2750000
     from generate_series(0, 3) as n`,
    [owner.id],
  );
  // 4,000 rents of 150.25 and 1,000 taxes of 20.10, on 1,460 different property-days.
  await sandbox.sql(
    `insert into ledger_entries (property_id, entered_on, category, amount)
     select md5((n % 4)::text)::uuid, date '2029-04-01' + n / 4 % 365,
       (case when n < 4000 then 'rent' else 'property_tax' end)::ledger_category,
       case when n < 4000 then 150.25 else 20.10 end
     from generate_series(0, 4999) as n`,
  );

  await enter(owner, "/financial");
  await expect(stat(page, "Income")).toHaveText("₹6,01,000");
  await expect(stat(page, "Expenses")).toHaveText("₹20,100");
  await button(page, "Next").click();
  await expect(page.getByText("Page 2 of 200")).toBeVisible();

  const download = page.waitForEvent("download");
  await button(page, "Export CSV").click();
  const lines = (await readFile(await (await download).path(), "utf8"))
    .split("\r\n")
    .slice(1);
  expect([
    lines.length,
    lines.filter((line) => line.includes("150.25")).length,
  ]).toEqual([5000, 4000]);

  await field(page, "Show property").selectOption("Flat 2");
  await expect(stat(page, "Net")).toHaveText("₹1,45,225");

  await link(page, "Performance").click();
  await expect(stat(page, "Gross yield")).toHaveText("6.01%");
  await expect(stat(page, "Net yield")).toHaveText("5.81%");
  // Solved apart from the app, by Newton's method over the 5,002 flows.
  await expect(stat(page, "XIRR")).toHaveText("16.30%");
  await expect(row(page, "Flat 3")).toContainText("₹1,50,250₹5,025");
  // 70% of 5,80,900 is 4,06,630, and 31.2% of that is 1,26,869.
  await expect(panel(page, "Tax estimate")).toContainText(
    "Taxable income₹4,06,630Tax at 31.2%₹1,26,869",
  );

  await link(page, "Edit the rates").click();
  await button(page, "Change: Your income tax rate, with cess").click();
  await submit(page, { "Figure (percent)": "10" }, "Save figure");
  await link(page, "Performance").click();
  await expect(panel(page, "Tax estimate")).toContainText("Tax at 10%₹40,663");
});
