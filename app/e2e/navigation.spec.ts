import { expect, test } from "./fixtures";
import { button, link, title } from "./locators";
import { protectedRoutes } from "./routes";
import { signInByForm } from "./steps";

test("every protected route sends a visitor to /signin", async ({ page }) => {
  for (const path of Object.keys(protectedRoutes)) {
    await page.goto(path);
    await expect(page, path).toHaveURL("/signin");
  }
});

test("signing in returns to the page that was asked for", async ({ page }) => {
  await page.goto("/documents");
  await signInByForm(page, "owner@example.com");
  await expect(title(page)).toHaveText("Documents");
});

test("the dashboard needs a remembered plan", async ({
  page,
  signIn,
  sandbox,
}) => {
  const { user } = await signIn();
  await page.goto("/dashboard");
  await expect(page).toHaveURL("/billing");
  await expect(page.getByText("No payment is taken.")).toBeVisible();
  await button(page, "Choose Growth").click();
  await expect(title(page)).toHaveText("Dashboard");
  expect(await page.evaluate(() => localStorage.getItem("selectedPlan"))).toBe(
    "growth",
  );
  expect(
    await sandbox.sql("select plan_id from profiles where id = $1", [user.id]),
  ).toEqual([{ plan_id: "growth" }]);
});

test("while the session loads there is only a spinner, and no account controls", async ({
  page,
  signIn,
  sandbox,
}) => {
  await signIn("owner@example.com");
  // An expired token must be refreshed before the session is known.
  await sandbox.advanceClock(7200);
  await page.route("**/auth/v1/token*", () => {});
  await page.goto("/settings");
  await expect(page.locator("body")).toHaveText("Loading...");
  const box = await page.getByRole("status").locator("svg").boundingBox();
  expect(box.x + box.width / 2).toBeCloseTo(page.viewportSize().width / 2, -1);

  await page.goto("/terms");
  await expect(title(page)).toBeVisible();
  await expect(page.getByRole("banner")).not.toContainText("Sign In");
  await expect(button(page, "Account menu")).toBeHidden();
});

test("the top bar is fixed, and has a Dashboard button on four pages only", async ({
  page,
}) => {
  await page.goto("/");
  const bar = page.getByRole("banner");
  await expect(bar).toHaveCSS("position", "fixed");
  await expect(link(bar, "Sign In")).toHaveAttribute("href", "/signin");
  await expect(link(bar, "Book Demo")).toBeVisible();
  await expect(bar.getByRole("navigation").getByRole("link")).toHaveText([
    "Home",
    "Properties",
    "About",
    "Contact",
  ]);
  for (const [name, path] of Object.entries({
    Properties: "/search",
    About: "/about",
    Contact: "/contact",
    Home: "/",
  })) {
    await link(bar, name).click();
    await expect(page).toHaveURL(path);
    await expect(link(bar, "Dashboard")).toBeVisible();
  }
  await link(bar, "Get Started").click();
  await expect(title(page)).toHaveText("Create your account");
  await expect(link(bar, "Dashboard")).toBeHidden();
});

test("the account menu shows the email, and Sign Out ends the session at /", async ({
  page,
  enter,
}) => {
  await enter("owner", "/documents");
  await expect(button(page, "Account menu")).toHaveText("OW");
  await button(page, "Account menu").click();
  await expect(page.getByRole("menu")).toContainText(
    "Welcome Backowner@example.com",
  );
  await expect(page.getByRole("menuitem")).toHaveText([
    "Dashboard",
    "Settings",
    "Sign Out",
  ]);
  await page.getByRole("menuitem", { name: "Settings" }).click();
  await expect(title(page)).toHaveText("Settings");

  await button(page, "Account menu").click();
  await page.getByRole("menuitem", { name: "Sign Out" }).click();
  await expect(link(page, "Sign In")).toBeVisible();
  await expect(page).toHaveURL("/");
  await page.goto("/settings");
  await expect(page).toHaveURL("/signin");
});

test("the mobile menu opens, closes, and follows the session", async ({
  page,
  enter,
}) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await enter("owner", "/about");
  const menu = page.getByRole("navigation", { name: "Mobile" });
  const pages = ["Home", "Properties", "Agents", "About", "Contact"];
  await button(page, "Menu").click();
  await expect(menu.getByRole("link")).toHaveText([
    ...pages,
    "Settings",
    "Dashboard",
  ]);
  await expect(menu).toContainText("owner@example.com");
  await button(menu, "Sign Out").click();
  await expect(menu).toBeHidden();

  await button(page, "Menu").click();
  await expect(menu.getByRole("link")).toHaveText([
    ...pages,
    "Sign In",
    "Get Started",
  ]);
  await button(page, "Menu").click();
  await expect(menu).toBeHidden();
});

test("the theme is dark even when the system prefers light", async ({
  page,
}) => {
  await page.emulateMedia({ colorScheme: "light" });
  await page.goto("/about");
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  await expect(page.locator("body")).toHaveCSS(
    "background-color",
    "rgb(10, 13, 20)",
  );
});

test("a change of route scrolls to the top", async ({ page }) => {
  await page.goto("/");
  await expect(title(page)).toBeVisible();
  await link(page.getByRole("contentinfo"), "About").scrollIntoViewIfNeeded();
  expect(await page.evaluate(() => scrollY)).toBeGreaterThan(1000);
  await link(page.getByRole("contentinfo"), "About").click();
  await expect(title(page)).toContainText("courtyard");
  expect(await page.evaluate(() => scrollY)).toBe(0);
});

test("a page loads lazily behind a spinner, and one that cannot render says so", async ({
  page,
}) => {
  await page.goto("/terms");
  const script = page.waitForRequest("**/assets/about-*.js");
  let fail = () => {};
  await page.route("**/assets/about-*.js", (route) => {
    fail = () => void route.abort();
  });
  await link(page.getByRole("banner"), "About").click();
  await script;
  await expect(page.getByRole("status")).toHaveText("Loading...");
  fail();
  await expect(title(page)).toHaveText("Unexpected Application Error!");
});

test("an unknown feature is not found", async ({ page }) => {
  await page.goto("/features/teleport");
  await expect(title(page)).toHaveText("Page not found");
});
