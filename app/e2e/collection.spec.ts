/** Collecting rent, and accounting for it: UPI, bank statements and what is printed. */
import { utils, write } from "@e965/xlsx";
import jsQR from "jsqr";
import { expect, test } from "./fixtures";
import { button, field, link, panel, row, stat } from "./locators";
import { submit } from "./steps";

test.beforeEach(({ sandbox }) => sandbox.setClock("2030-04-20T06:00:00Z"));

const statement = [
  ["Statement of account"],
  [
    "Date",
    "Narration",
    "Chq./Ref.No.",
    "Withdrawal Amt.",
    "Deposit Amt.",
    "Closing Balance",
  ],
  [
    "12/03/30",
    "UPI-ASHA RAO-asha@sample-607112345678-RENT",
    "607112345678",
    "",
    "30000.00",
    "1",
  ],
  ["15/03/30", "ATM WDL", "", "2000.00", "", "1"],
  ["31/03/30", "INTEREST PAID", "", "", "412.00", "1"],
  ["12/04/30", "NEFT CR-ASHA RAO", "", "", "30000.00", "1"],
];

test("a bank statement is matched, confirmed, and not counted again from another format", async ({
  page,
  enter,
  landlord,
  lease,
  sandbox,
}) => {
  await enter(landlord, "/tenant-management");
  await link(page, "Import bank statement").click();
  await field(page, "Statement file").setInputFiles({
    name: "march.csv",
    mimeType: "text/csv",
    buffer: Buffer.from(statement.slice(0, 5).join("\r\n")),
  });
  await expect(row(page, "UPI-ASHA")).toContainText("Name and amount");
  await expect(row(page, "INTEREST")).toContainText("No match");
  await button(page, "Record 1 payment").click();
  await expect(row(page, "UPI-ASHA")).toContainText("Receipt 1");

  const workbook = utils.book_new(utils.aoa_to_sheet(statement));
  await field(page, "Statement file").setInputFiles({
    name: "both.xls",
    mimeType: "application/vnd.ms-excel",
    buffer: write(workbook, { type: "buffer", bookType: "xls" }),
  });
  await button(page, "Record 1 payment").click();
  await expect(row(page, "NEFT")).toContainText("Receipt 2");
  await expect(button(page, "Record 0 payments")).toBeDisabled();
  expect(
    await sandbox.sql(
      "select paid_on, amount, method from rent_payments where lease_id = $1 order by 1",
      [lease.id],
    ),
  ).toEqual([
    { paid_on: "2030-03-12", amount: 30000, method: "upi" },
    { paid_on: "2030-04-12", amount: 30000, method: "bank_transfer" },
  ]);
});

test("a due has a UPI link and a QR code for what is left on it", async ({
  page,
  enter,
  landlord,
  lease,
  sandbox,
}) => {
  await sandbox.sql(
    "insert into rent_payments (lease_id, paid_on, amount, method) values ($1, today(), 35000, 'upi')",
    [lease.id],
  );
  await enter(landlord, "/settings");
  await submit(page, { "UPI ID": "landlord@sample" }, "Save profile");
  await expect(page.getByText("Profile saved")).toBeVisible();
  await page.goto(lease.path);
  await page.getByRole("button", { name: /by UPI$/ }).click();

  const code = `AG${lease.tenancy_id.slice(0, 8).toUpperCase()}`;
  const upi = `upi://pay?pa=landlord@sample&pn=Test%20Landlord&am=25000.00&cu=INR&tn=${code}%20Rent%20Apr%202030`;
  await expect(link(page, "Open a UPI app")).toHaveAttribute("href", upi);
  const pixels = await page
    .getByRole("img", { name: /^QR code/ })
    .evaluate(async (image: HTMLImageElement) => {
      await image.decode();
      const canvas = new OffscreenCanvas(300, 300).getContext("2d");
      canvas.drawImage(image, 0, 0, 300, 300);
      return [...canvas.getImageData(0, 0, 300, 300).data];
    });
  expect(jsQR(Uint8ClampedArray.from(pixels), 300, 300).data).toBe(upi);
});

test("a rent rise and a kept deposit reach the printed statement", async ({
  page,
  enter,
  landlord,
  lease,
}) => {
  await enter(landlord, lease.path);
  await button(page, "Change rent").click();
  await submit(
    page,
    { "New monthly rent": "33,000", "Applies from": "2030-04-11" },
    "Save rent",
  );
  await expect(stat(page, "Arrears")).toHaveText("₹63,000");
  await button(page, "Deposit entry").click();
  await submit(
    page,
    { "What happened": "Kept by the owner", Amount: "4,000" },
    "Save entry",
  );
  await expect(field(page, "Reason")).toHaveAccessibleDescription("Say why.");
  await submit(page, { Reason: "Broken window" }, "Save entry");

  await button(page, "Statement").click();
  await page.emulateMedia({ media: "print" });
  await expect(panel(page, "Rent account").locator("tbody tr")).toHaveText([
    /Rent for 11 Mar 2030 – 10 Apr 2030₹30,000₹30,000$/,
    /Rent for 11 Apr 2030 – 10 May 2030₹30,000₹60,000$/,
    /corrected: New rent from 11 Apr 2030₹3,000₹63,000$/,
    "Owed₹63,000",
  ]);
  await expect(panel(page, "Deposit account").locator("tbody tr")).toHaveText([
    /Received₹60,000₹60,000$/,
    /Kept by the owner: Broken window₹4,000₹56,000$/,
    "Held₹56,000",
  ]);
  await expect(page.locator("#root")).toBeHidden();
});

test("a year is closed and packed, its yield stands after a purchase, and XIRR says what it leaves out", async ({
  page,
  enter,
  landlord,
  lease,
  sandbox,
}) => {
  await sandbox.sql(
    "insert into rent_payments (lease_id, paid_on, amount, tax_deducted, method) values ($1, '2030-03-12', 25000, 500, 'upi')",
    [lease.id],
  );
  await enter(landlord, "/financial-performance");
  await expect(
    page.getByText("XIRR leaves out Test Flat (no purchase date)."),
  ).toBeVisible();
  await field(page, "Financial year").selectOption("FY 2029-30");
  await expect(stat(page, "Gross yield")).toHaveText("0.50%");
  await button(page, "Close year").click();
  await button(page.getByRole("alertdialog"), "Close year").click();
  await expect(button(page, "Reopen year")).toBeVisible();
  await sandbox.sql(
    "insert into properties (owner_id, name, property_type, city, purchase_price, purchased_on) values ($1, 'New Flat', 'apartment', 'Pune', 5000000, '2030-04-02')",
    [landlord.id],
  );
  await expect(row(page, "New Flat")).toBeVisible();
  await expect(stat(page, "Gross yield")).toHaveText("0.50%");

  await button(page, "Year pack").click();
  await expect(page.getByRole("article")).toContainText(
    "Closed on 20 Apr 2030",
  );
  await expect(row(panel(page, "By property"), "Test Flat")).toHaveText(
    "Test Flat₹25,000₹0₹0₹0₹0₹500",
  );
  await expect(row(panel(page, "Tenants"), "Asha Rao")).toHaveText(
    "Asha Rao, Test Flat₹0₹30,000₹25,000₹5,000₹60,000",
  );
  await expect(row(panel(page, "Receipts"), "Asha Rao")).toHaveText(
    "112 Mar 2030Asha Rao₹25,000₹500",
  );
});
