import { expect, test } from "./fixtures";
import { button, link, panel, title } from "./locators";
import { remove, signOut, submit } from "./steps";

test("a passkey is added, renamed, signs in, and is refused once removed", async ({
  page,
  baseURL,
  signIn,
  addAuthenticator,
}) => {
  const appUrl = baseURL!.replace("127.0.0.1", "localhost");
  const authenticator = await addAuthenticator();
  await page.addInitScript(() => localStorage.setItem("selectedPlan", "free"));
  await signIn("owner@example.com", {
    appUrl,
    storageKey: "sb-localhost-auth-token",
  });
  await page.goto(`${baseURL}/signin`);
  await link(page, new URL(appUrl).host).click();
  await link(page, "Settings").click();

  const passkeys = panel(page, "Passkeys");
  await button(passkeys, "Add passkey").click();
  await button(passkeys, "Rename Passkey").click();
  await submit(page, { Name: "मेरा फ़ोन" }, "Save");
  await expect(passkeys).toContainText("मेरा फ़ोन");
  await button(passkeys, "Add passkey").click();
  await expect(
    page.getByText("This device already has a passkey"),
  ).toBeVisible();
  expect(await authenticator.credentialIds()).toHaveLength(1);

  await signOut(page);
  await page.goto(`${appUrl}/settings`);
  await button(page, "Sign in with a passkey").click();
  await expect(title(page)).toHaveText("Settings");
  await expect(passkeys).toContainText("Last used");

  await remove(page, "Remove मेरा फ़ोन");
  await signOut(page);
  await link(page.getByRole("banner"), "Sign In").click();
  await button(page, "Sign in with a passkey").click();
  await expect(page.getByText("That passkey was not accepted")).toBeVisible();
  await authenticator.setUserVerified(false);
  await button(page, "Sign in with a passkey").click();
  await expect(page.getByText("No passkey was used")).toBeVisible();
});
