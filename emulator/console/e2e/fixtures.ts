import type { Page } from "@playwright/test";
import { test as base } from "supabase-emulator/playwright";

export { expect } from "supabase-emulator/playwright";

export const test = base.extend<{ open: (screen: string) => Promise<void> }>({
  emulatorLaunch: [
    { project: "emulator/console/e2e/project" },
    { scope: "worker" },
  ],
  /** Opens a screen on the test's sandbox. */
  open: async ({ page, emulator, sandbox }, use) => {
    await use(async (screen) => {
      await page.goto(
        `${emulator.apiUrl}/_emulator/#screen=${screen}&sandbox=${sandbox.id}`,
      );
    });
  },
});

/** Presses a button that asks first, and agrees. */
export async function confirm(page: Page, name: string): Promise<void> {
  const button = { name, exact: true };
  await page.getByRole("button", button).click();
  await page.getByRole("dialog").last().getByRole("button", button).click();
}
