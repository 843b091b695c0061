import type { Locator } from "@playwright/test";
import { expect, test } from "./fixtures";
import { button, field, link, panel, stat } from "./locators";
import { expectImageLoaded } from "./steps";

const targets = (scope: Locator) =>
  scope
    .getByRole("link")
    .evaluateAll((links) => links.map((each) => each.getAttribute("href")));

test("has the fixed copy, figures and links", async ({ page }) => {
  await page.goto("/");
  await expect(link(page, "Start Free Trial")).toHaveAttribute(
    "href",
    "/signup",
  );
  await expect(stat(page, "Properties")).toHaveText("24");
  await expect(stat(page, "Rental Yield")).toHaveText("8.14%");
  for (const text of [
    "Monthly Income",
    "Total Invested",
    "AI Portfolio Insights",
    "Sample tenant",
    "4.9/5 satisfaction",
    "Join 15,000+ Happy Customers",
    "© 2024",
  ]) {
    await expect(page.locator("body")).toContainText(text);
  }
  await expect(panel(page, "Growing across India")).toContainText(
    /Beta.*Listed50,000\+.*Customers15,000\+.*Managed₹.*Cities25\+/,
  );
  await expect(
    page.getByRole("list", { name: "Partners" }).getByRole("listitem"),
  ).toHaveCount(5);

  await expect(link(page, "Explore the dashboard")).toHaveAttribute(
    "href",
    "/dashboard",
  );
  await expect(link(page, "Try tenant management")).toHaveAttribute(
    "href",
    "/tenant-management",
  );
  expect(
    await targets(panel(page, "Everything a landlord keeps track of")),
  ).toEqual(
    [
      "ai-insights",
      "roi-tracking",
      "tenant-management",
      "ai-support",
      "mobile-app",
      "financial-analytics",
    ].map((slug) => `/features/${slug}`),
  );
  expect(
    await targets(page.getByRole("navigation", { name: "Footer" })),
  ).toEqual([
    "/properties",
    "/agents",
    "/upload-property",
    "/dashboard",
    "/pricing",
    "/about",
    "/privacy",
    "/terms",
    "/cookies",
  ]);
});

test("bullets appear one by one, 800 ms apart", async ({ page }) => {
  await page.goto("/");
  const bullets = page
    .getByRole("list")
    .filter({ hasText: "Know who has paid" })
    .getByRole("listitem");
  await expect(bullets).toHaveCount(3);
  const shownAt = (time: number) =>
    bullets.evaluateAll(
      (items, time) =>
        items.filter((item) => {
          const [animation] = item.getAnimations();
          animation.pause();
          animation.currentTime = time;
          return getComputedStyle(item).opacity !== "0";
        }).length,
      time,
    );
  expect([
    await shownAt(799),
    await shownAt(850),
    await shownAt(1599),
    await shownAt(1650),
  ]).toEqual([1, 2, 2, 3]);
});

test("the FAQ has ten questions and one answer open at a time", async ({
  page,
}) => {
  await page.goto("/");
  const faq = panel(page, "Frequently asked questions");
  const questions = faq.getByRole("button");
  const answers = faq.getByRole("region");
  await expect(questions).toHaveCount(10);
  await expect(answers).toHaveCount(0);
  await questions.nth(0).click();
  await questions.nth(1).click();
  await expect(answers).toHaveText([
    /Property Owners, NRI Investors, Real Estate Agents, Property Agencies, Tenants and Property Managers/,
  ]);
  await questions.nth(1).click();
  await expect(answers).toHaveCount(0);
});

test("testimonials load, oldest three first, with stars and a placeholder image", async ({
  page,
  sandbox,
}) => {
  await sandbox.sql(
    "update testimonials set created_at = '2000-01-01', rating = 2 where name = 'Divya Raman'",
  );
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  await page.route(
    "**/rest/v1/testimonials?select=*&order=created_at.asc",
    (route) => held.then(() => route.continue()),
  );
  await page.goto("/");
  await expect(page.getByText("Loading testimonials...")).toBeVisible();
  release();

  const cards = page.getByRole("figure");
  await expect(cards).toHaveText([
    /Divya Raman/,
    /Kavita Nair.*8 properties · Kochi/,
    /Arjun Malhotra/,
  ]);
  await expect(
    cards.first().getByRole("img", { name: "2 out of 5 stars" }).locator("svg"),
  ).toHaveCount(2);
  await expectImageLoaded(cards.first().locator("img"));
});

test("a failed fetch of testimonials is logged and said", async ({
  page,
  sandbox,
}) => {
  await sandbox.fault({ path: "/rest/v1/testimonials", status: 500 });
  const logged = page.waitForEvent("console", (message) =>
    message.text().startsWith("Error fetching testimonials"),
  );
  await page.goto("/");
  await expect(
    page.getByText("Unable to load testimonials at this time."),
  ).toBeVisible();
  await logged;
});

test("the newsletter stores an address once", async ({ page, sandbox }) => {
  await page.goto("/");
  const email = field(page, "Get our monthly newsletter");
  await expect(email).toHaveAttribute("type", "email");
  for (const address of ["Reader@example.com", "reader@example.com"]) {
    await email.fill(address);
    await button(page, "Subscribe").click();
    await expect(email).toBeEmpty();
  }
  expect(await sandbox.sql("select email from newsletter_subscribers")).toEqual(
    [{ email: "reader@example.com" }],
  );
});
