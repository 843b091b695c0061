import { expect, test } from "./fixtures";
import { button, field, link, panel, title } from "./locators";
import { seededProperty } from "./routes";
import { expectImageLoaded, expectLive, submit } from "./steps";

test("search pages through listed properties only, and filters them", async ({
  page,
}) => {
  await page.goto("/search");
  const names = page
    .getByRole("list", { name: "Listings" })
    .getByRole("heading");
  await expect(page.getByText("14 properties found")).toBeVisible();
  await expect(names).toHaveCount(9);
  await button(page, "Next").click();
  await expect(names).toHaveCount(5);

  await submit(
    page,
    {
      "City, locality or name": "mumbai, (",
      "Rent or buy": "For sale",
      "Sort by": "Price, high to low",
    },
    "Search",
  );
  await expect(names).toHaveText([
    "Juhu Garden Bungalow",
    "Carter Road Sea Face",
  ]);
  await submit(
    page,
    { "Highest price": "10 Cr", Type: "Apartment", Bedrooms: "3 or more" },
    "Search",
  );
  await expect(names).toHaveText(["Carter Road Sea Face"]);
  await page.reload();
  await expect(names).toHaveText(["Carter Road Sea Face"]);

  await page.goto("/search?q=mumbai&sort=oddest");
  await expect(names.first()).toHaveText("Lakeside Terraces 1904");
  await page.goto("/search?q=Lakeview");
  await expect(page.getByText("No listings match")).toBeVisible();
  await page.goto("/search?page=3&type=castle&agent=x");
  await expect(page.getByText("Page 2 of 2")).toBeVisible();
  await expect(names).toHaveCount(5);
});

test("search knows a city by either name, and keeps the agent", async ({
  page,
  sandbox,
}) => {
  await sandbox.sql(
    "update properties set city = 'gurgaon' where locality = 'Manesar'",
  );
  for (const city of ["GURGAON", "Gurugram"]) {
    await page.goto(`/search?q=${city}`);
    await expect(page.getByText("2 properties found")).toBeVisible();
  }
  await sandbox.sql(
    "update properties set locality = 'Old Madras Road' where locality = 'Manesar'",
  );
  await page.goto("/search?q=Old Madras Road");
  await expect(page.getByText("1 property found")).toBeVisible();
  await page.goto("/agents");
  await link(page, "See 2 listings").click();
  await submit(page, { "Rent or buy": "For sale" }, "Search");
  await expect(
    page.getByText("1 property found, listed by Harleen Gill"),
  ).toBeVisible();
});

test("a private or unknown property has no public page", async ({ page }) => {
  for (const id of [seededProperty(1), "nonsense"]) {
    await page.goto(`/property-details/${id}`);
    await expect(page.getByText("This property is not listed")).toBeVisible();
  }
});

test("a visitor finds an agent's listing and enquires; the agent starts a deal from it", async ({
  page,
  enterElsewhere,
}) => {
  const agent = await enterElsewhere("agent2", "/deal-management");
  await expectLive(agent);

  await page.goto("/agents");
  await field(page, "Search by name or city").fill("gurugram");
  await expect(
    page.getByRole("list", { name: "Agents" }).getByRole("heading"),
  ).toHaveText(["Harleen Gill"]);
  await link(page, "See 2 listings").click();
  await link(page, "Golf Link Builder Floor").click();
  await button(page, "Show photo 2").click();
  await expectImageLoaded(page.getByRole("img", { name: "photo 2" }));
  await submit(
    page,
    {
      "Your name": "Vivek Jain",
      Email: "vivek@example.com",
      Message: "<b>Is it free?</b>",
    },
    "Send enquiry",
  );
  await expect(page.getByText("Enquiry sent")).toBeVisible();

  await expect(panel(agent, "New enquiries")).toContainText(
    "<b>Is it free?</b>",
  );
  await button(agent, "Start a deal").click();
  await button(agent, "Save deal").click();
  await expect(panel(agent, "Lead")).toContainText(/Vivek Jain.*₹4\.2 Cr/);
  await expect(agent.getByText("No new enquiries.")).toBeVisible();
  await button(agent, "Handled").click();
  await expect(panel(agent, "Handled enquiries")).toContainText("Vivek Jain");
});

test("Contact and Book Demo store what they are sent", async ({
  page,
  sandbox,
}) => {
  const sender = { "Your name": "Vivek Jain", Email: "vivek@example.com" };
  await page.goto("/contact");
  await submit(page, { ...sender, Message: "Hello" }, "Send message");
  await expect(page.getByText("Message sent.")).toBeVisible();
  await link(page, "Book Demo").click();
  await expect(title(page)).toHaveText("Book a demo");
  await submit(page, { ...sender, Message: "On Friday" }, "Request demo");
  await expect(page.getByText("Demo requested.")).toBeVisible();
  expect(
    await sandbox.sql(
      "select topic, message from contact_messages order by topic",
    ),
  ).toEqual([
    { topic: "contact", message: "Hello" },
    { topic: "demo", message: "On Friday" },
  ]);
});

test("a feature page leads to the plans, and on to sign-up", async ({
  page,
}) => {
  await page.goto("/features/roi-tracking");
  await expect(link(page, "Track your returns")).toHaveAttribute(
    "href",
    "/financial-performance",
  );
  await link(page, "See plans").click();
  await expect(page.getByRole("heading", { level: 2 })).toHaveText([
    "Free",
    "Growth",
    "Enterprise",
  ]);
  await link(page, "Start with Free").click();
  await expect(page).toHaveURL("/signup");
});
