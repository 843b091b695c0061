import { expect, photo, test } from "./fixtures";
import { button, field, link, panel, row, stat, title } from "./locators";
import { expectImageLoaded, expectLive, remove, submit } from "./steps";

test("a lease runs up dues, takes a part payment, prints a receipt and ends early", async ({
  page,
  enter,
  landlord,
  sandbox,
}) => {
  await sandbox.setClock("2030-03-20T06:00:00Z");
  await sandbox.sql("update profiles set pan = 'ABCDE1234F' where id = $1", [
    landlord.id,
  ]);
  await enter(landlord, "/add-tenant");
  await submit(
    page,
    {
      "Tenant's name": "Asha Rao",
      Property: "Test Flat",
      "Start date": "2030-01-10",
      "Monthly rent": "31,000",
      "Security deposit": "1 lakh",
    },
    "Save lease",
  );

  // Due on 10 January, 10 February and 10 March.
  await expect(stat(page, "Arrears")).toHaveText("₹93,000");
  await expect(panel(page, "Terms")).toContainText("10 Jan 2030 – 9 Dec 2030");
  await expect(panel(page, "Terms")).toContainText(
    "The deposit is above ₹62,000",
  );

  await button(page, "Record payment").click();
  await submit(page, { Amount: "40,000", Method: "Cash" }, "Save payment");
  await expect(stat(page, "Arrears")).toHaveText("₹53,000");
  await expect(panel(page, "Monthly dues").getByRole("listitem")).toHaveText([
    /Unpaid$/,
    /₹22,000 left$/,
    /Paid$/,
  ]);

  await page.getByRole("button", { name: /^Receipt/ }).click();
  await page.emulateMedia({ media: "print" });
  await expect(page.getByRole("article")).toContainText(
    "Received ₹40,000 from Asha Rao towards the rent for 10 Jan 2030 – 9 Mar 2030",
  );
  await expect(page.getByRole("article")).toContainText(
    /PAN: ABCDE1234F.*Affix revenue stamp/,
  );
  await expect(page.locator("#root")).toBeHidden();
  await page.emulateMedia({ media: "screen" });
  await button(page, "Close").click();

  // Ten of the last period's 31 days: 31,000 + 31,000 + 10,000 - 40,000.
  await button(page, "End early").click();
  await submit(page, { "Last day": "2030-03-19" }, "End lease");
  await button(page, "Deposit entry").click();
  await submit(
    page,
    { "What happened": "Refunded", Amount: "68,000" },
    "Save entry",
  );
  await expect(stat(page, "Arrears")).toHaveText("₹32,000");
  await expect(stat(page, "Deposit held")).toHaveText("₹32,000");

  await link(page, "Compliance").click();
  await expect(page.getByRole("row")).toContainText([
    "Police verification of Asha Rao",
    "Register the lease with Asha Rao",
  ]);
  await link(page, "Tenants").click();
  await button(page, "In arrears").click();
  await link(row(page, "₹32,000 due"), "Asha Rao").click();
  await remove(page, "Delete this lease");
  await expect(page.getByText("No leases yet")).toBeVisible();
});

test("a renewal carries over the deposit and the tenant's login", async ({
  page,
  enter,
  sandbox,
}) => {
  await enter("owner", "/tenant-management");
  const held = await stat(page, "Deposits held").innerText();
  await link(page, "Rohan Desai").click();
  await button(page, "Renew").click();
  await submit(page, { "New monthly rent": "50,400" }, "Renew lease");
  await expect(
    panel(page, "Terms").getByRole("listitem").first(),
  ).toContainText("₹50,400");
  await expect(stat(page, "Deposit held")).toHaveText("₹96,000");
  await page.goto("/tenant-management");
  await expect(row(page, "Rohan Desai")).toContainText("₹48,000₹96,000");
  await expect(stat(page, "Deposits held")).toHaveText(held);

  const tenant = await sandbox.as("tenant@example.com");
  const { data } = await tenant
    .from("lease_overview")
    .select("id")
    .eq("status", "upcoming")
    .single();
  const { error } = await tenant.rpc("renew_lease", {
    lease: data.id,
    new_ends_on: "2099-01-01",
    new_rent: 1,
  });
  expect(error.code).toBe("42501");
});

test("a property cannot be let twice at once", async ({ page, enter }) => {
  await enter("owner", "/add-tenant");
  await submit(
    page,
    {
      "Tenant's name": "Asha Rao",
      Property: "Lakeview Residency 4B",
      "Monthly rent": "50000",
    },
    "Save lease",
  );
  await expect(page.getByRole("alert")).toContainText(
    "This property is let to Rohan Desai from",
  );
});

test("a tenant joins a lease with its invite code, and has no landlord's pages", async ({
  page,
  enter,
  sandbox,
}) => {
  const [{ invite_code }] = await sandbox.sql<{ invite_code: string }>(
    "select invite_code from leases where tenant_name = 'Sameer Kale' order by starts_on desc limit 1",
  );
  await enter(
    await sandbox.createUser({ userMetadata: { user_type: "tenant" } }),
    "/dashboard",
  );
  await submit(page, { "Invite code": "WRONG" }, "Join");
  await expect(page.getByRole("alert")).toContainText("wrong or has been used");
  await submit(page, { "Invite code": invite_code.toLowerCase() }, "Join");
  await expect(stat(page, "Arrears")).toHaveText("₹44,000");
  await expect(
    page.getByRole("button", { name: /^Receipt/ }).first(),
  ).toBeVisible();
  await expect(button(page, "Record payment")).toBeHidden();
  await page.goto("/financial");
  await expect(title(page)).toHaveText("Not for this account");
});

test("a repair goes live from tenant to owner and back, and its cost reaches the ledger", async ({
  page,
  enter,
  enterElsewhere,
}) => {
  const tenant = await enterElsewhere("tenant", "/maintenance");
  await enter("owner", "/maintenance");
  await Promise.all([expectLive(page), expectLive(tenant)]);

  await button(tenant, "New request").click();
  await field(tenant, "Photos (optional)").setInputFiles(photo);
  await submit(
    tenant,
    { "What is wrong?": "Ceiling fan wobbles", Priority: "Urgent" },
    "Send request",
  );

  const card = page
    .getByRole("listitem")
    .filter({ hasText: "Ceiling fan wobbles" });
  await expectImageLoaded(card.getByRole("img", { name: "Photo 1" }));
  await button(card, "Update").click();
  await submit(page, { Status: "Resolved", Cost: "1,850" }, "Save request");
  await expect(panel(tenant, "Resolved")).toContainText("Ceiling fan wobbles");

  await link(page, "Ledger").click();
  await expect(row(page, "Ceiling fan wobbles")).toContainText("-₹1,850");
  await link(page, "Maintenance").click();
  await remove(page, "Delete Ceiling fan wobbles");
  await expect(tenant.getByText("Ceiling fan wobbles")).toBeHidden();
});
