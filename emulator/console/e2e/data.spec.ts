import { readFile } from "node:fs/promises";
import { confirm, expect, test } from "./fixtures.js";

const MARKUP = "<img src=x onerror=alert(1)>";

test("tables page through rows, and show stored text as text", async ({
  page,
  sandbox,
  open,
}) => {
  await sandbox.sql(
    "insert into notes (body) select $1 || n from generate_series(1, 60) n",
    [MARKUP],
  );
  await open("tables");
  await expect(page.getByRole("status")).toHaveText("1 to 50 of 60");
  await page.getByRole("button", { name: "Next" }).click();
  await expect(page.getByRole("cell", { name: `${MARKUP}60` })).toBeVisible();
  await expect(page.getByRole("button", { name: "Next" })).toBeDisabled();
});

test("a row is inserted, edited and deleted, and a refusal keeps what was typed", async ({
  page,
  sandbox,
  open,
}) => {
  const body = page.getByRole("textbox", { name: "body" });
  const save = page.getByRole("button", { name: "Save" });
  await open("tables");
  await page.getByRole("button", { name: "Insert row" }).click();
  await body.fill("forbidden");
  await save.click();
  await expect(page.getByRole("alert")).toContainText("notes_body_check");
  await expect(body).toHaveValue("forbidden");
  await body.fill('it\'s "fine"');
  await save.click();
  await expect(page.getByRole("cell", { name: 'it\'s "fine"' })).toBeVisible();

  await page.getByRole("button", { name: "Edit" }).click();
  await page.getByRole("checkbox", { name: "body is null" }).check();
  await page.getByRole("textbox", { name: "done" }).fill("true");
  await save.click();
  await expect(page.getByRole("dialog")).toBeHidden();
  expect(await sandbox.sql("select body, done from notes")).toEqual([
    { body: null, done: true },
  ]);

  await page.getByRole("button", { name: "Edit" }).click();
  await confirm(page, "Delete row");
  await expect(page.getByRole("status")).toHaveText("No rows");
});

test("a table is seen as a user sees it, with the reason when it is empty", async ({
  page,
  sandbox,
  open,
}) => {
  const asha = await sandbox.createUser({ email: "asha@example.com" });
  await sandbox.sql(
    "insert into notes (owner, body) values ($1, 'hers'), (null, 'nobody''s')",
    [asha.id],
  );
  await open("tables");
  await expect(page.getByRole("status")).toHaveText("1 to 2 of 2");
  await page.getByLabel("View as").selectOption({ label: "asha@example.com" });
  await expect(page.getByRole("status")).toHaveText("1 to 1 of 1");
  await page.getByLabel("View as").selectOption("anon");
  await expect(
    page.getByText(
      'Row security hides 2 of 2 rows. Policies for SELECT: "Own notes".',
    ),
  ).toBeVisible();
});

test("the picker keeps sandboxes, and their users, apart", async ({
  page,
  sandbox,
  emulator,
  open,
}) => {
  const other = await emulator.createSandbox();
  const user = await sandbox.createUser();
  await sandbox.sql("insert into notes (body) values ('first')");
  await other.sql("insert into notes (body) values ('second')");
  await open("tables");
  await expect(page.getByRole("cell", { name: "first" })).toBeVisible();
  await page.getByLabel("View as").selectOption(user.id);
  await page.getByLabel("Database").selectOption(other.id);
  await expect(page.getByRole("alert")).toContainText("no user or role");
  await expect(page.getByLabel("View as")).toHaveValue(user.id);
  await page.getByLabel("View as").selectOption("postgres");
  await expect(page.getByRole("cell", { name: "second" })).toBeVisible();
  await other.delete();
  await page.reload();
  await expect(page.getByRole("alert")).toContainText(other.id);
});

test("the SQL editor shows results and errors, and keeps its text", async ({
  page,
  open,
}) => {
  const editor = page.getByRole("textbox", { name: "SQL" });
  await open("sql");
  await editor.fill("select 1.50 * 1.00 as price, current_user");
  await editor.press("Control+Enter");
  await expect(page.getByRole("cell")).toHaveText(["1.5000", "postgres"]);
  await editor.fill("select repeat('x', 301)");
  await editor.press("Control+Enter");
  await expect(page.getByRole("cell")).toHaveText(`${"x".repeat(300)}…`);
  await editor.fill(
    "do $$ begin raise notice 'one'; raise warning 'two'; end $$",
  );
  await editor.press("Control+Enter");
  await expect(page.getByLabel("Notices")).toHaveText(
    "NOTICE: one\nWARNING: two",
  );
  await page.getByLabel("Run as").selectOption("anon");
  await editor.fill("insert into notes (body) values ('a')");
  await page.getByRole("button", { name: "Run" }).click();
  await expect(page.getByRole("alert")).toContainText("42501");
  await page.reload();
  await expect(editor).toHaveValue("insert into notes (body) values ('a')");
});

test("a file is uploaded, previewed as text, downloaded and deleted", async ({
  page,
  open,
}) => {
  const name = "a page (1).html";
  await open("storage");
  await page.getByLabel("Upload").setInputFiles({
    name,
    mimeType: "text/html",
    buffer: Buffer.from(MARKUP),
  });
  await page.getByRole("button", { name }).click();
  await expect(page.getByRole("dialog").getByText(MARKUP)).toBeVisible();
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Download" }).click();
  expect(await readFile(await (await download).path(), "utf8")).toBe(MARKUP);
  await confirm(page, "Delete file");
  await expect(page.getByRole("status")).toHaveText("No rows");
});

test("a file with dots in its path is not taken for another", async ({
  page,
  sandbox,
  open,
}) => {
  const bucket = sandbox.admin().storage.from("documents");
  const options = { contentType: "text/plain" };
  await bucket.upload("b.txt", "the other file", options);
  await bucket.upload("a.txt", "the dotted file", options);
  await bucket.move("a.txt", "a/../b.txt");
  await open("storage");
  await page.getByRole("button", { name: "a/../b.txt" }).click();
  await expect(page.getByText("the dotted file")).toBeVisible();
  await confirm(page, "Delete file");
  await expect
    .poll(() => sandbox.sql("select name from storage.objects"))
    .toEqual([{ name: "b.txt" }]);
});
