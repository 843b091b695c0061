/** A save can be repeated, can come from a stale form, and can lose its reply. */
import type { Page } from "@playwright/test";
import { today } from "../src/lib/dates";
import { expect, photo, test } from "./fixtures";
import { button, field, link, panel, row, stat } from "./locators";
import { expectImageLoaded, remove, submit } from "./steps";

const pdf = {
  name: "deed.pdf",
  mimeType: "application/pdf",
  buffer: Buffer.from("%PDF deed"),
};

/** The next write to a path is carried out, but neither its reply nor a later read arrives until `restore`. */
async function loseReply(page: Page, path: string) {
  let lost = false;
  await page.route(`**${path}*`, async (route) => {
    if (route.request().method() !== "GET" && !lost) {
      lost = true;
      await route.fetch();
      return route.abort();
    }
    return lost
      ? route.fulfill({ status: 500, json: { message: "Down" } })
      : route.fallback();
  });
  return () => page.unrouteAll();
}

/** Each form that adds a row: where it is, the button that opens it, what is typed, and the button that saves it. */
const forms = {
  rent_payments: ["lease", "Record payment", { Amount: "500" }, "Save payment"],
  deposit_entries: [
    "lease",
    "Deposit entry",
    { "What happened": "Received", Amount: "500" },
    "Save entry",
  ],
  tenancy_charges: [
    "lease",
    "Adjustment",
    {
      "What happened": "Some of what is owed is waived",
      Amount: "500",
      Reason: "Painting",
    },
    "Save entry",
  ],
  ledger_entries: [
    "/financial",
    "Add entry",
    { Property: "Test Flat", Category: "Insurance", Amount: "500" },
    "Save entry",
  ],
  duties: [
    "/legal-compliance",
    "Add duty",
    { Duty: "Tax", Property: "Test Flat", "Due date": "2031-01-01" },
    "Save duty",
  ],
  maintenance_requests: [
    "/maintenance",
    "New request",
    { "What is wrong?": "Tap" },
    "Send request",
  ],
  deals: [
    "/new-deal",
    null,
    { Title: "Sale", "Client's name": "Asha", Value: "500" },
    "Save deal",
  ],
  properties: [
    "/upload-property",
    null,
    { Name: "Second", City: "Pune" },
    "Save property",
  ],
  leases: [
    "/add-tenant",
    null,
    {
      "Tenant's name": "Bala",
      Property: "Test Flat",
      "Start date": "2090-01-01",
      "Monthly rent": "500",
    },
    "Save lease",
  ],
  contact_messages: [
    "/contact",
    null,
    { "Your name": "Asha", Email: "asha@example.com", Message: "Hello" },
    "Send message",
  ],
} as const;

for (const [table, [path, opener, values, save]] of Object.entries(forms)) {
  test(`a row of ${table} is saved once, though its reply is lost and it is sent again`, async ({
    page,
    enter,
    landlord,
    lease,
    sandbox,
  }) => {
    const count = async () =>
      (await sandbox.sql(`select count(*) from ${table}`))[0].count;
    const before = await count();
    await enter(landlord, path === "lease" ? lease.path : path);
    if (opener) await button(page, opener).click();
    const form = page.locator("form").filter({ has: button(page, save) });
    await expect(form).toBeVisible();

    const restore = await loseReply(page, `/rest/v1/${table}`);
    await submit(form, values, save);
    await expect(form.getByRole("alert")).toContainText("cannot be reached");
    await restore();
    await button(form, save).click();
    await expect(
      page.locator("[data-sonner-toast][data-type=success]"),
    ).toBeVisible();
    expect(await count()).toBe(before + 1);
  });
}

test("a double click records one payment, and completes one duty", async ({
  page,
  enter,
  landlord,
  lease,
  sandbox,
}) => {
  await enter(landlord, lease.path);
  await button(page, "Record payment").click();
  await button(page, "Save payment").dblclick();
  await expect(stat(page, "Paid so far")).toHaveText("₹60,000");

  await link(page, "Compliance").click();
  await expect(button(page, "Mark done")).toHaveCount(2);
  // A slow double click: the next duty has moved up by the time of the second press.
  await button(page, "Mark done").first().click();
  await expect(button(page, "Mark done")).toHaveCount(1);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await button(page, "Done").click();
  await expect(button(page, "Reopen")).toHaveCount(1);
  expect(
    await sandbox.sql(
      "select count(completed_on) as done from duties where property_id = $1",
      [landlord.propertyId],
    ),
  ).toEqual([{ done: 1 }]);
});

test("a stale form keeps a newer PAN, repair cost and lease", async ({
  page,
  enter,
  landlord,
  lease,
  sandbox,
}) => {
  await sandbox.sql(
    "insert into maintenance_requests (property_id, title, cost) values ($1, 'Tap', 100)",
    [landlord.propertyId],
  );
  const stale = page
    .getByRole("alert")
    .filter({ hasText: "changed elsewhere" });

  await enter(landlord, "/settings");
  await expect(field(page, "PAN")).toBeVisible();
  await sandbox.sql("update profiles set pan = 'ABCDE1234F' where id = $1", [
    landlord.id,
  ]);
  await submit(page, { City: "Nashik" }, "Save profile");
  await expect(page.getByText("Profile saved")).toBeVisible();
  await submit(page, { PAN: "ZZZZZ9999Z" }, "Save profile");
  await expect(stale).toBeVisible();

  await link(page, "Maintenance").click();
  await button(page, "Update").click();
  await sandbox.sql(
    "update maintenance_requests set cost = 900 where title = 'Tap'",
  );
  await submit(page, { Status: "Resolved" }, "Save request");
  await expect(panel(page, "Resolved")).toContainText("₹900");

  await page.goto(lease.path);
  await page.getByRole("button", { name: /^Edit the term/ }).click();
  await sandbox.sql("update leases set ends_on = '2090-01-01' where id = $1", [
    lease.id,
  ]);
  await submit(page, { "End date": "2080-01-01" }, "Save dates");
  await expect(stale).toBeVisible();

  expect(
    await sandbox.sql(
      "select pan, city, ends_on from profiles, leases where profiles.id = $1 and leases.id = $2",
      [landlord.id, lease.id],
    ),
  ).toEqual([{ pan: "ABCDE1234F", city: "Nashik", ends_on: "2090-01-01" }]);
});

test("a text file named .jpg is no photo, and a delete that fails keeps the real ones", async ({
  page,
  enter,
  landlord,
  sandbox,
}) => {
  const files = () =>
    sandbox.sql("select name from storage.objects where owner_id = $1", [
      landlord.id,
    ]);
  await enter(landlord, `/properties/${landlord.propertyId}`);
  await button(page, "Add photos").click();
  const picker = field(page.getByRole("dialog"), "Photos");
  await picker.setInputFiles({
    name: "notes.jpg",
    mimeType: "image/jpeg",
    buffer: Buffer.from("notes"),
  });
  await button(page, "Upload").click();
  await expect(page.getByRole("alert")).toHaveText(
    "notes.jpg is not a photo, despite its name.",
  );
  await picker.setInputFiles(photo);
  await button(page, "Upload").click();
  await expectImageLoaded(panel(page, "Photos").getByRole("img"));

  await sandbox.fault({
    path: "/rest/v1/properties",
    method: "DELETE",
    status: 500,
    body: { message: "Down" },
    times: 1,
  });
  await button(page, "Delete Test Flat").click();
  await button(page, "Delete").click();
  await expect(page.getByText("Down", { exact: true })).toBeVisible();
  expect(await files()).toHaveLength(1);
  await button(page, "Delete").click();
  await expect(page.getByText("No properties yet")).toBeVisible();
  await expect.poll(files).toEqual([]);
});

test("a document whose reply is lost keeps its one file, and can be corrected", async ({
  page,
  enter,
  landlord,
  sandbox,
}) => {
  const stored = () =>
    sandbox.sql(
      "select title from documents full join storage.objects on name = path where $1 in (documents.owner_id::text, objects.owner_id) and name is not null",
      [landlord.id],
    );
  await enter(landlord, "/documents");
  await button(page, "Upload document").click();
  await field(page, "File").setInputFiles(pdf);
  const restore = await loseReply(page, "/rest/v1/documents");
  await submit(page, { Title: "Sael deed" }, "Upload");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText(
    "cannot be reached",
  );
  expect(await stored()).toEqual([{ title: "Sael deed" }]);
  await restore();
  await button(page, "Upload").click();

  await button(page, "Edit Sael deed").click();
  await submit(page, { Title: "Sale deed" }, "Save document");
  await expect.poll(stored).toEqual([{ title: "Sale deed" }]);
});

test("a payment, a ledger line and a duty are corrected", async ({
  page,
  enter,
  landlord,
  lease,
  sandbox,
}) => {
  await sandbox.sql(
    "insert into rent_payments (lease_id, paid_on, amount, method) values ($1, today(), 3000, 'upi')",
    [lease.id],
  );
  await sandbox.sql(
    "insert into ledger_entries (property_id, entered_on, category, amount) values ($1, today(), 'insurance', 70)",
    [landlord.propertyId],
  );
  await enter(landlord, lease.path);
  await button(page, "Correct payment 1").click();
  await submit(
    page,
    { Amount: "30,000", Reason: "A zero was missed" },
    "Save correction",
  );
  await expect(stat(page, "Arrears")).toHaveText("₹30,000");
  await expect(panel(page, "Payments").getByRole("listitem")).toHaveText([
    /^₹30,000/,
    /^₹3,000.*Cancelled/,
  ]);

  await link(page, "Ledger").click();
  await expect(
    row(page, "Receipt 1 cancelled: A zero was missed"),
  ).toContainText("-₹3,000");
  await button(page, "Edit the entry of ₹70").click();
  const dialog = page.getByRole("dialog");
  await submit(dialog, { Date: "2099-01-01" }, "Save entry");
  await expect(dialog.getByText("This date is in the future.")).toBeVisible();
  await submit(dialog, { Amount: "700", Date: today() }, "Save entry");
  await expect(stat(page, "Net")).toHaveText("₹29,300");

  await link(page, "Compliance").click();
  await button(page, "Edit Police verification of Asha Rao").click();
  await submit(page, { Duty: "Visit the police station" }, "Save duty");
  await expect(row(page, "Visit the police station")).toBeVisible();
  await remove(page, "Delete Visit the police station");
});
