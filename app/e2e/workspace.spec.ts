import { expect, test } from "./fixtures";
import { button, field, link, panel, row, stat, title } from "./locators";
import { expectLive, remove, submit } from "./steps";

test("a deal is added, moved to Won, counted, edited and deleted", async ({
  page,
  enter,
  landlord,
}) => {
  await enter(landlord, "/deals");
  await expect(page.getByText("No deals yet")).toBeVisible();
  await link(page, "New deal").click();
  await submit(
    page,
    {
      Title: "Sell the flat",
      "Client's name": "Asha",
      Value: "64 lakh",
      "Commission (%)": "1.125",
      Property: "Test Flat",
    },
    "Save deal",
  );
  await field(page, "Stage of Sell the flat").selectOption("Won");
  await expect(panel(page, "Won")).toContainText("Sell the flat");

  await link(page, "Summary").click();
  await expect(stat(page, "Win rate")).toHaveText("100%");
  await expect(stat(page, "Commission")).toHaveText("₹72,000");

  await link(page, "All deals").click();
  await button(page, "Edit Sell the flat").click();
  await submit(page, { Value: "65 lakh" }, "Save deal");
  await expect(row(page, "Sell the flat")).toContainText("₹65,00,000");
  await remove(page, "Delete Sell the flat");
  await expect(page.getByText("No deals yet")).toBeVisible();
});

test("a document is uploaded, shared by a link, and deleted", async ({
  page,
  enter,
  landlord,
  sandbox,
  request,
}) => {
  await sandbox.setClock("2030-03-20T06:00:00Z");
  await enter(landlord, "/documents");
  await button(page, "Upload document").click();
  await field(page, "File").setInputFiles({
    name: "notes.txt",
    mimeType: "text/plain",
    buffer: Buffer.from("notes"),
  });
  await submit(
    page,
    {
      Title: "Home cover",
      Kind: "Insurance policy",
      Property: "Test Flat",
      "Expiry date (optional)": "2030-03-30",
    },
    "Upload",
  );
  await expect(page.getByRole("alert")).toContainText(
    "notes.txt: mime type text/plain is not supported",
  );
  await field(page, "File").setInputFiles({
    name: "policy.pdf",
    mimeType: "application/pdf",
    buffer: Buffer.from("%PDF policy"),
  });
  await button(page, "Upload").click();
  await expect(row(page, "Home cover")).toContainText("in 10 days");

  await button(page, "Open or share").click();
  const shared = await field(page, "Link to share").inputValue();
  expect(await (await request.get(shared)).text()).toBe("%PDF policy");
  await button(page, "Close").click();
  await remove(page, "Delete Home cover");
  expect(
    await sandbox.sql("select name from storage.objects where owner_id = $1", [
      landlord.id,
    ]),
  ).toEqual([]);
});

test("a shared link stops working after a day", async ({
  page,
  enter,
  sandbox,
  request,
}) => {
  await enter("owner", "/documents");
  await button(row(page, "Khata certificate"), "Open or share").click();
  const shared = await link(page, "Open the file").getAttribute("href");
  expect(await (await request.get(shared)).text()).toContain(
    "Khata certificate",
  );
  await sandbox.advanceClock(24 * 3600 + 60);
  expect((await request.get(shared)).status()).toBe(400);
});

test("finishing a yearly duty schedules the next one, and duties update live", async ({
  page,
  enter,
  landlord,
  sandbox,
}) => {
  await sandbox.setClock("2030-03-20T06:00:00Z");
  await enter(landlord, "/legal-compliance");
  await button(page, "Add duty").click();
  await page.getByLabel("Repeats every year").check();
  await submit(
    page,
    { Duty: "Property tax", Property: "Test Flat", "Due date": "2030-03-15" },
    "Save duty",
  );
  await expect(row(page, "Property tax")).toContainText("Was due 5 days ago");
  await button(page, "Mark done").click();
  await expect(row(page, "Property tax")).toContainText("15 Mar 2031");
  await button(page, "Done").click();
  await expect(row(page, "Property tax")).toContainText("Done 20 Mar 2030");

  await expectLive(page);
  await sandbox.sql(
    "update duties set title = 'House tax' where title = 'Property tax'",
  );
  await expect(row(page, "House tax")).toBeVisible();
});

test("the assistant answers from the records, links to them, and admits what it does not know", async ({
  page,
  enter,
}) => {
  await enter("owner", "/chat-ai");
  await expect(page.getByText("This assistant is rule-based.")).toBeVisible();
  const log = page.getByRole("log");
  await submit(page, { "Your question": "Will it rain?" }, "Ask");
  await expect(log).toContainText("I did not understand that.");
  await button(page, "Who owes rent?").click();
  // 1,35,000 and 44,000 unpaid, and 22,000 left of 52,000.
  await expect(log).toContainText("₹2,01,000 is overdue on 3 leases.");
  await expect(log).toContainText("Understood as: Rent overdue today");
  await submit(
    page,
    { "Your question": "What did the repairs cost so far?" },
    "Ask",
  );
  await expect(log).toContainText("Repairs to date: ₹1,54,200.");
  await link(log, "Manish Yadav: ₹22,000").click();
  await expect(title(page)).toHaveText("Manish Yadav");

  await link(page, "Assistant").click();
  await remove(page, "Delete the conversation");
  await expect(log).not.toContainText("Will it rain?");
});

test("a new account's pages each say that they are empty", async ({
  page,
  enter,
  sandbox,
}) => {
  await enter(await sandbox.createUser(), "/dashboard");
  const pages = {
    Tenants: "No leases yet",
    Ledger: "No properties yet",
    Maintenance: "No requests",
    Performance: "No properties yet",
    Documents: "No documents yet",
    Compliance: "No properties yet",
    Assistant: "Nothing needs your attention.",
    Billing: "You have 0 properties and 0 documents.",
  };
  for (const [name, text] of Object.entries(pages)) {
    await link(page, name).click();
    await expect(page.getByText(text)).toBeVisible();
  }
});
