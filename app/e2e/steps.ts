/** What a user does in several tests, and what the tests then wait for. */
import { expect, type Locator, type Page } from "@playwright/test";
import { PASSWORD } from "./fixtures";
import { button, field, link, type Scope } from "./locators";

/** Types into or chooses from each labelled field, then presses a button. */
export async function submit(
  scope: Scope,
  values: Record<string, string>,
  buttonName: string,
) {
  for (const [label, value] of Object.entries(values)) {
    const control = field(scope, label);
    const isSelect = await control.evaluate(
      (element) => element.tagName === "SELECT",
    );
    await (isSelect
      ? control.selectOption({ label: value })
      : control.fill(value));
  }
  await button(scope, buttonName).click();
}

/** Presses a button such as "Delete Test Flat", and agrees to the question that follows. */
export async function remove(page: Page, buttonName: string) {
  await button(page, buttonName).click();
  await button(page.getByRole("alertdialog"), buttonName.split(" ")[0]).click();
  await expect(page.getByRole("alertdialog")).toBeHidden();
}

export async function signInByForm(
  page: Page,
  contact: string,
  password = PASSWORD,
) {
  await submit(
    page.getByRole("main"),
    { "Email or phone": contact, Password: password },
    "Sign In",
  );
}

export async function signOut(page: Page) {
  await button(page, "Account menu").click();
  await page.getByRole("menuitem", { name: "Sign Out" }).click();
  await expect(link(page.getByRole("banner"), "Sign In")).toBeVisible();
}

export async function expectLive(page: Page) {
  await expect(page.getByText("Live", { exact: true })).toBeVisible();
}

export async function expectImageLoaded(image: Locator) {
  await image.scrollIntoViewIfNeeded();
  await expect(image).not.toHaveJSProperty("naturalWidth", 0);
}
