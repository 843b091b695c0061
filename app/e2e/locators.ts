/** The parts of a page, by the names that a user sees. */
import type { Locator, Page } from "@playwright/test";

export type Scope = Page | Locator;

export const button = (scope: Scope, name: string) =>
  scope.getByRole("button", { name, exact: true });
export const link = (scope: Scope, name: string) =>
  scope.getByRole("link", { name, exact: true });
export const field = (scope: Scope, label: string) =>
  scope
    .getByLabel(label, { exact: true })
    .and(scope.locator("input, select, textarea"));
export const panel = (scope: Scope, name: string) =>
  scope.getByRole("region", { name, exact: true });
export const row = (scope: Scope, text: string) =>
  scope.getByRole("row").filter({ hasText: text });
export const title = (page: Page) => page.getByRole("heading", { level: 1 });

/** The figure on a card such as "Arrears". */
export const stat = (page: Page, name: string) =>
  page.getByRole("group", { name, exact: true }).locator("p").nth(1);
