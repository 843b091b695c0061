import { expect, test } from "./fixtures.js";

test("a user is found by name, and SQL runs as them past the second factor", async ({
  page,
  sandbox,
  open,
}) => {
  await sandbox.createUser({ email: "b@example.com" });
  await sandbox.createUser({
    email: "a@example.com",
    userMetadata: { full_name: "Asha Nair" },
  });
  await open("users");
  await page.getByLabel("Find a user").fill("nair");
  await expect(
    page.getByRole("navigation", { name: "Users" }).getByRole("link"),
  ).toHaveText(["a@example.com"]);
  await page.getByRole("link", { name: "SQL" }).click();
  await page.getByLabel("Run as").selectOption("a@example.com");
  await page.getByLabel("Second factor passed").click();
  await expect(page.getByLabel("Second factor passed")).toBeChecked();
  await page
    .getByRole("textbox", { name: "SQL" })
    .fill("select auth.jwt() ->> 'aal'");
  await page.getByRole("button", { name: "Run" }).click();
  await expect(page.getByRole("cell")).toHaveText("aal2");
});

test("the grid shows who can do what, with holes and coverage", async ({
  page,
  sandbox,
  open,
}) => {
  await sandbox.sql(`
    create policy "Anyone deletes" on notes for delete using (true);
    create policy "Anyone reads" on notes for select using (true);`);
  await open("access");
  const row = page.getByRole("row", { name: /public\.notes/ });
  await expect(
    row.getByLabel("A visitor can delete: see the hole"),
  ).toBeVisible();
  await expect(
    row.getByLabel("Another user can delete: see the hole"),
  ).toBeVisible();
  await expect(row.getByLabel("A visitor cannot add")).toBeVisible();
  await expect(page.getByRole("article").first()).toContainText(".from(");

  await page.getByRole("button", { name: "Start coverage" }).click();
  await expect(row).toContainText("0 of 6");
  const user = await sandbox.createUser();
  await sandbox.sql("insert into notes default values", [], { as: user });
  await row.getByRole("button").click();
  await expect(
    page.getByRole("row", { name: "Own notes INSERT" }).getByRole("cell"),
  ).toHaveText(["Own notes", "INSERT", "1", "never"]);
});
