import { confirm, expect, test } from "./fixtures.js";

test("a mail arrives, runs no script, and its link works", async ({
  page,
  sandbox,
  open,
}) => {
  await open("inbox");
  await expect(page.getByText("No mail")).toBeVisible();
  await sandbox.anon().auth.signUp({
    email: "asha@example.com",
    password: "a-long-password",
    options: { emailRedirectTo: `${sandbox.apiUrl}/auth/v1/health` },
  });
  await expect(
    page.getByRole("heading", { name: "Confirm your <b>account</b>" }),
  ).toBeVisible();
  await page
    .frameLocator("iframe")
    .getByRole("link", { name: "Confirm your address" })
    .click();
  await expect
    .poll(() =>
      sandbox.sql(
        "select confirmed_at is not null as confirmed from auth.users",
      ),
    )
    .toEqual([{ confirmed: true }]);
  await confirm(page, "Clear inbox");
  await expect(page.getByText("No mail")).toBeVisible();
});

test("a user's code and sessions are shown, and can be ended", async ({
  page,
  sandbox,
  open,
}) => {
  const asha = await sandbox.createUser({
    email: "asha@example.com",
    totp: true,
  });
  await sandbox.createUser({ email: "ravi@example.com" });
  await sandbox.session(asha);
  await sandbox.setClock("2030-01-01T00:00:00Z");
  await open("users");
  await page.getByLabel("Find a user").fill("ASHA");
  await expect(
    page.getByRole("cell", { name: await sandbox.totp(asha) }),
  ).toBeVisible();
  await page.getByRole("button", { name: "Sign out" }).click();
  await expect(page.getByText("Not signed in anywhere.")).toBeVisible();
  await confirm(page, "Delete user");
  await expect(page.getByText("No user matches.")).toBeVisible();
});
