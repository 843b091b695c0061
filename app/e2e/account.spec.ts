import type { Page } from "@playwright/test";
import { expect, PASSWORD, photo, test } from "./fixtures";
import { button, field, link, panel, title } from "./locators";
import {
  expectImageLoaded,
  remove,
  signInByForm,
  signOut,
  submit,
} from "./steps";

const NEEDS_CREDENTIALS =
  "You must provide either an email or phone number and a password";

async function chooseSocialAccount(page: Page, email: string) {
  await page.getByLabel("Email").fill(email);
  await page.getByRole("button", { name: "Continue" }).click();
}

test("signing up needs a contact and a strong password, and stores the user type", async ({
  page,
  sandbox,
}) => {
  await page.goto("/signup");
  await expect(field(page, "Account type").getByRole("option")).toHaveText([
    "Property Owner",
    "NRI Investor",
    "Real Estate Agent",
    "Property Agency",
    "Tenant",
    "Property Manager",
  ]);
  await submit(
    page,
    { "Full name": "Nila Sen", "Account type": "NRI Investor" },
    "Create account",
  );
  await expect(field(page, "Email or phone")).toHaveAccessibleDescription(
    NEEDS_CREDENTIALS,
  );
  await submit(
    page,
    { "Email or phone": "nila@example.com", Password: "short" },
    "Create account",
  );
  await expect(page.getByRole("alert")).toContainText("it is too short");
  await submit(page, { Password: PASSWORD }, "Create account");
  await button(page, "Choose Free").click();
  await expect(page.getByText("No properties yet")).toBeVisible();
  expect(
    await sandbox.sql(
      "select user_type from profiles where full_name = 'Nila Sen'",
    ),
  ).toEqual([{ user_type: "nri_investor" }]);
});

test("a phone number signs up, then signs in with a texted code", async ({
  page,
  sandbox,
}) => {
  await page.goto("/signup");
  await submit(
    page,
    {
      "Full name": "Om Rao",
      "Email or phone": "55501 23456",
      Password: PASSWORD,
    },
    "Create account",
  );
  await expect(page).toHaveURL("/billing");
  await signOut(page);
  await link(page, "Sign In").click();
  await button(page, "One-time code").click();
  await submit(page, { "Email or phone": "+91 5550123456" }, "Send code");
  await submit(
    page,
    { Code: await sandbox.waitForCode("+915550123456") },
    "Verify",
  );
  await expect(page).toHaveURL("/billing");
});

test("an account awaiting confirmation can have its code sent again", async ({
  page,
  sandbox,
}) => {
  // The demo confirms accounts at once, so this is a project that does not.
  const user = await sandbox.createUser({ confirmed: false });
  await sandbox.fault({
    path: "/auth/v1/signup",
    status: 200,
    body: { id: user.id, email: user.email },
  });
  await page.goto("/signup");
  await submit(
    page,
    { "Full name": "Om Rao", "Email or phone": user.email, Password: PASSWORD },
    "Create account",
  );
  const resend = page.waitForRequest("**/auth/v1/resend*");
  await button(page, "Send it again").click();
  expect((await resend).postDataJSON()).toMatchObject({
    email: user.email,
    type: "signup",
  });
  await submit(page, { Code: await sandbox.waitForCode(user.email) }, "Verify");
  await expect(page).toHaveURL("/billing");
});

test("signing in refuses blanks and a wrong password, and shows no trace of the last user", async ({
  page,
}) => {
  await page.goto("/documents");
  await signInByForm(page, "owner@example.com", "");
  await expect(page.getByText(NEEDS_CREDENTIALS)).toBeVisible();
  await signInByForm(page, "owner@example.com", "wrong password");
  await expect(page.getByRole("alert")).toHaveText("Invalid login credentials");
  await signInByForm(page, "owner@example.com");
  await expect(page.getByText("Khata certificate")).toBeVisible();

  await signOut(page);
  await link(page, "Sign In").click();
  await signInByForm(page, "agent@example.com");
  await link(page, "Documents").click();
  await expect(page.getByText("No documents yet")).toBeVisible();
});

test("a mailed code signs in", async ({ page, sandbox }) => {
  await page.goto("/signin");
  await button(page, "One-time code").click();
  await button(page, "Send code").click();
  await expect(
    page.getByText("You must provide either an email or phone number."),
  ).toBeVisible();
  await submit(page, { "Email or phone": "owner@example.com" }, "Send code");
  await submit(
    page,
    { Code: await sandbox.waitForCode("owner@example.com") },
    "Verify",
  );
  await expect(page).toHaveURL("/billing");
});

test("a recovery link sets a new password, once", async ({ page, sandbox }) => {
  await page.goto("/signin");
  await link(page, "Forgot your password?").click();
  await submit(page, { Email: "agent@example.com" }, "Send link");
  const recovery = await sandbox.waitForLink("agent@example.com");
  await page.goto(recovery);
  await submit(
    page,
    {
      "New password": "a new password",
      "Repeat the password": "a new password",
    },
    "Change password",
  );
  await expect(page).toHaveURL("/billing");
  await signOut(page);

  await page.goto(recovery);
  await expect(page.getByRole("alert")).toHaveText(
    "Email link is invalid or has expired",
  );
  await link(page, "Sign In").click();
  await signInByForm(page, "agent@example.com", "a new password");
  await expect(page).toHaveURL("/billing");
});

test("a social sign-in makes an account, whose type is asked for at once and only once", async ({
  page,
}) => {
  await page.goto("/signin");
  await button(page, "Google").click();
  await chooseSocialAccount(page, "social@example.com");
  await expect(title(page)).toHaveText("How will you use Aangan?");
  await expect(field(page, "Account type")).toHaveValue("");
  await submit(
    page,
    { "Account type": "Property Owner" },
    "Use this type for good",
  );
  await link(page, "Settings").click();
  await expect(field(page, "Full name")).toBeVisible();
  await expect(field(page, "Account type")).toBeHidden();
});

test("an identity is linked and unlinked", async ({ page, enter }) => {
  await enter("owner", "/settings");
  await button(page, "Link GitHub").click();
  await chooseSocialAccount(page, "ananya@example.com");
  await expect(panel(page, "Linked accounts")).toContainText(
    "ananya@example.com",
  );
  await button(page, "Unlink GitHub").click();
  await expect(page.getByRole("alertdialog")).toContainText(
    "signing in with it will link it again",
  );
  await button(page, "Unlink").click();
  await expect(button(page, "Link GitHub")).toBeVisible();
});

test("an authenticator app is enrolled, asked for at sign-in, and removed", async ({
  page,
  enter,
  sandbox,
}) => {
  await enter("owner", "/settings");
  await button(page, "Add authenticator app").click();
  await button(page, "Continue").click();
  await expectImageLoaded(page.getByRole("img", { name: "QR code" }));
  const secret = await page.getByRole("dialog").locator("code").innerText();
  await submit(page, { Code: await sandbox.totp({ secret }) }, "Verify");
  await expect(panel(page, "Two-step verification")).toContainText(
    "Codes from an app",
  );
  await signOut(page);

  await page.goto("/settings");
  await signInByForm(page, "owner@example.com");
  await expect(title(page)).toHaveText("Two-step verification");
  await submit(page, { Code: "0000000" }, "Verify");
  await expect(page.getByRole("alert")).toContainText("Invalid TOTP code");
  await submit(page, { Code: await sandbox.totp({ secret }) }, "Verify");
  await expect(field(page, "Full name")).toHaveValue("Ananya Rao");
  await remove(page, "Remove Authenticator app");
  await expect(page.getByText("No second step yet.")).toBeVisible();
});

test("a phone is enrolled as a second step and asked for at sign-in", async ({
  page,
  enter,
  sandbox,
}) => {
  await enter("owner", "/settings");
  await button(page, "Add phone").click();
  await submit(page, { "Mobile number": "5550199999" }, "Send code");
  await submit(
    page,
    { Code: await sandbox.waitForCode("+915550199999") },
    "Verify",
  );
  await expect(panel(page, "Two-step verification")).toContainText(
    "Codes by text message",
  );
  await signOut(page);

  await sandbox.advanceClock(60);
  await link(page, "Sign In").click();
  await signInByForm(page, "owner@example.com");
  await button(page, "Send code").click();
  await expect(field(page, "Code")).toBeVisible();
  // If a second code is refused, the first must still have its box.
  await sandbox.fault({
    path: "/auth/v1/factors",
    status: 429,
    body: { message: "Too soon" },
    times: 1,
  });
  await page.getByRole("button", { name: /^Send/ }).click();
  await expect(page.getByText("Too soon")).toBeVisible();
  await submit(
    page,
    { Code: await sandbox.waitForCode("+915550199999") },
    "Verify",
  );
  await expect(title(page)).toHaveText("Dashboard");
});

test("settings change the profile, the photo and the password", async ({
  page,
  enter,
  sandbox,
}) => {
  await enter("agent", "/settings");
  await submit(page, { PAN: "nonsense" }, "Save profile");
  await expect(field(page, "PAN")).toHaveAccessibleDescription(/five letters/);
  await submit(
    page,
    { PAN: "abcde1234f", Firm: "Harbour Homes" },
    "Save profile",
  );
  await expect(page.getByText("Profile saved")).toBeVisible();

  await button(page, "Change photo").click();
  await field(page, "Photo").setInputFiles(photo);
  await button(page, "Upload").click();
  await submit(
    panel(page, "Password"),
    {
      "New password": "a new password",
      "Repeat the password": "a new password",
    },
    "Change password",
  );
  await expect(page.getByText("Password changed")).toBeVisible();
  const { error } = await sandbox.anon().auth.signInWithPassword({
    email: "agent@example.com",
    password: "a new password",
  });
  expect(error).toBeNull();

  await page.goto("/agents");
  await expect(page.getByText("Harbour Homes")).toBeVisible();
  await expectImageLoaded(
    page.getByRole("img", { name: "Photo of Farhan Qureshi" }),
  );
});

test("signing out elsewhere removes the other browser's session", async ({
  page,
  enter,
  enterElsewhere,
}) => {
  const other = await enterElsewhere("owner", "/documents");
  await expect(title(other)).toHaveText("Documents");
  await enter("owner", "/settings");
  await button(page, "Sign out elsewhere").click();
  await expect(page.getByText("Signed out everywhere else")).toBeVisible();

  // The server answers "Auth session missing!".
  await other.reload();
  await expect(other).toHaveURL("/signin");
  expect(await other.evaluate(() => Object.keys(localStorage))).toEqual([
    "selectedPlan",
  ]);
  await page.reload();
  await expect(panel(page, "Linked accounts")).toBeVisible();
});
