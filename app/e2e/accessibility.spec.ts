import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { expect, test } from "./fixtures";
import { button, field, link, title } from "./locators";
import { protectedRoutes, publicRoutes } from "./routes";

// Text that is still fading in would be measured at the wrong contrast.
test.use({
  viewport: { width: 1440, height: 900 },
  contextOptions: { reducedMotion: "reduce" },
});

async function expectSound(page: Page, heading: string) {
  await expect(page.locator("h1")).toHaveText([heading]);
  await expect(page.getByText(/^Loading/)).toHaveCount(0);
  await expect(page.getByRole("alert")).toHaveCount(0);

  // The page has no frames, so axe needs no second page to merge their results in.
  const { violations } = await new AxeBuilder({ page })
    .setLegacyMode()
    .options({ resultTypes: ["violations"] })
    .analyze();
  const serious = violations.filter(
    ({ impact }) => impact === "serious" || impact === "critical",
  );
  expect
    .soft(
      serious.map(({ id, nodes }) => `${page.url()} ${id}: ${nodes[0].html}`),
    )
    .toEqual([]);

  await page.setViewportSize({ width: 390, height: 844 });
  await expect
    .poll(
      () => page.evaluate(() => document.documentElement.scrollWidth),
      page.url(),
    )
    .toBeLessThanOrEqual(390);
}

test.describe("one h1, no serious axe violation, no sideways scroll at 390 pixels", () => {
  for (const [path, heading] of Object.entries(publicRoutes)) {
    test(path, async ({ page }) => {
      await page.goto(path);
      await expectSound(page, heading);
    });
  }

  for (const [path, heading] of Object.entries(protectedRoutes)) {
    test(path, async ({ page, enter }) => {
      await enter("owner", path);
      await expectSound(page, heading);
    });
  }

  for (const role of ["tenant", "agent"]) {
    test(`the ${role}'s dashboard`, async ({ page, enter }) => {
      await enter(role, "/dashboard");
      await expectSound(page, "Dashboard");
    });
  }
});

test("a tenancy, what it prints and a bank statement are as sound", async ({
  page,
  enter,
}) => {
  const expectDialogSound = async (name: string | RegExp, heading: string) => {
    await page.getByRole("button", { name }).click();
    await expectSound(page, heading);
    await page.keyboard.press("Escape");
  };
  await enter("owner", "/tenant-management");
  await link(page, "Manish Yadav").click();
  await expect(button(page, "Record payment")).toBeVisible();
  await expectSound(page, "Manish Yadav");
  await expectDialogSound("Statement", "Manish Yadav");
  await expectDialogSound(/by UPI$/, "Manish Yadav");

  await page.goto("/bank-statement");
  await field(page, "Statement file").setInputFiles({
    name: "bank.csv",
    mimeType: "text/csv",
    buffer: Buffer.from("Date,Narration,Credit\n01/01/2026,SAMEER KALE,44000"),
  });
  await expect(field(page, "Record row 2")).toBeVisible();
  await expectSound(page, "Bank statement");
});

test("long unbroken names do not widen a phone's page", async ({
  page,
  enter,
  landlord,
  sandbox,
}) => {
  const long = "W".repeat(80);
  await sandbox.sql(
    "update properties set name = $1, city = $1, locality = $1, listed_for = 'rent', asking_price = 1 where id = $2",
    [long, landlord.propertyId],
  );
  await sandbox.sql(
    "insert into leases (property_id, tenant_name, starts_on, ends_on, monthly_rent) values ($2, $1, current_date - 40, current_date + 9, 99999999)",
    [long, landlord.propertyId],
  );
  await page.setViewportSize({ width: 390, height: 844 });
  await enter(landlord, `/property-details/${landlord.propertyId}`);
  const expectFits = async () => {
    await expect(
      page.getByText(long).locator("visible=true").first(),
    ).toBeVisible();
    expect
      .soft(
        await page.evaluate(() => document.documentElement.scrollWidth),
        page.url(),
      )
      .toBe(390);
  };
  await expectFits();
  await page.goto("/dashboard");
  await expectFits();
  for (const name of ["Portfolio", "Performance", "Compliance", "Tenants"]) {
    await link(page, name).click();
    await expect(title(page)).toContainText(
      name === "Portfolio" ? "Properties" : name,
      { ignoreCase: true },
    );
    await expectFits();
  }
});

test("a dialog is opened, filled in and left by keyboard alone", async ({
  page,
  enter,
}) => {
  await enter("owner", "/financial");
  await expect(title(page)).toHaveText("Ledger");
  await page.keyboard.press("Tab");
  await expect(link(page, "Skip to content")).toBeFocused();

  await button(page, "Add entry").press("Enter");
  await expect(field(page, "Property")).toBeFocused();
  await field(page, "Amount").press("Enter");
  await expect(field(page, "Amount")).toHaveAccessibleDescription(
    "This is required.",
  );
  await page.keyboard.press("Escape");
  await expect(button(page, "Add entry")).toBeFocused();
});
