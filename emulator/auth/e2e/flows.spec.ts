// The flows that leave the app and come back, in a real browser.
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import type { Page } from "@playwright/test";
import jsQR from "jsqr";
import { expect, test } from "supabase-emulator/playwright";

const EMAIL = "asha@example.com";
const CLIENT = createRequire(import.meta.url).resolve(
  "@supabase/supabase-js/dist/umd/supabase.js",
);

async function open(page: Page, anonKey: string, flowType: string, url = "/") {
  // A script tag would be lost on each return to the app.
  const settings = JSON.stringify({ anonKey, flowType });
  await page.addInitScript(
    `${await readFile(CLIENT, "utf8")};Object.assign(window, { supabase }, ${settings})`,
  );
  await page.goto(url);
}

async function press(page: Page, name: string, value = "") {
  await page.getByLabel("Value").fill(value);
  await page.getByRole("button", { name }).click();
}

/** Reads the page's QR code from its pixels, as an authenticator app would. */
async function scan(page: Page): Promise<URL> {
  const { size, pixels } = await page
    .getByAltText("QR code")
    .evaluate(async (image: HTMLImageElement) => {
      await image.decode();
      const size = image.naturalWidth;
      const canvas = new OffscreenCanvas(size, size).getContext("2d")!;
      canvas.drawImage(image, 0, 0);
      return {
        size,
        pixels: btoa(
          Array.from(canvas.getImageData(0, 0, size, size).data, (byte) =>
            String.fromCharCode(byte),
          ).join(""),
        ),
      };
    });
  return new URL(
    jsQR(new Uint8ClampedArray(Buffer.from(pixels, "base64")), size, size)!
      .data,
  );
}

for (const flowType of ["implicit", "pkce"]) {
  test.describe(flowType, () => {
    test.beforeEach(({ page, sandbox }) =>
      open(page, sandbox.anonKey, flowType),
    );

    test("a recovery link leads to a new password", async ({
      page,
      sandbox,
    }) => {
      await sandbox.createUser({ email: EMAIL });
      await press(page, "Send a recovery link", EMAIL);
      await page.goto(await sandbox.waitForLink(EMAIL));
      await expect(
        page.getByText(`PASSWORD_RECOVERY ${EMAIL}`).first(),
      ).toBeVisible();
      await press(page, "Set the password", "a-new-password");
      await expect(page.getByText("password done")).toBeVisible();
      const { error } = await sandbox
        .anon()
        .auth.signInWithPassword({ email: EMAIL, password: "a-new-password" });
      expect(error).toBeNull();
    });

    test("social sign-in goes through the account chooser", async ({
      page,
      sandbox,
    }) => {
      await press(page, "Sign in with GitHub");
      await page.getByRole("button", { name: "Cancel" }).click();
      await expect(page.getByText("The user denied the request")).toBeVisible();

      await press(page, "Sign in with GitHub");
      await page.getByLabel("Email").fill(EMAIL);
      await page.getByLabel("Name").fill("Asha Rao");
      await page.getByRole("button", { name: "Continue" }).click();
      await expect(page.getByText(`INITIAL_SESSION ${EMAIL}`)).toBeVisible();

      await press(page, "Sign in with GitHub");
      await page.getByRole("button", { name: "Asha Rao" }).click();
      await expect(page.getByText(`INITIAL_SESSION ${EMAIL}`)).toBeVisible();
      expect(await sandbox.sql("select provider from auth.identities")).toEqual(
        [{ provider: "github" }],
      );
    });
  });
}

test("a scanned QR code passes a TOTP challenge", async ({
  page,
  sandbox,
  signIn,
}) => {
  const { user } = await signIn();
  await open(page, sandbox.anonKey, "implicit");
  await press(page, "Add an authenticator");
  await expect(page.getByText("enroll done")).toBeVisible();
  const secret = (await scan(page)).searchParams.get("secret")!;
  await press(page, "Check the code", await sandbox.totp({ secret }));
  await expect(
    page.getByText(`MFA_CHALLENGE_VERIFIED ${user.email}`),
  ).toBeVisible();
  expect(await sandbox.sql("select aal from auth.sessions")).toEqual([
    { aal: "aal2" },
  ]);
});

test("a security key is enrolled as a second factor, and then used", async ({
  page,
  baseURL,
  sandbox,
  signIn,
  addAuthenticator,
}) => {
  const appUrl = baseURL!.replace("127.0.0.1", "localhost");
  await addAuthenticator();
  await signIn(undefined, { appUrl, storageKey: "sb-localhost-auth-token" });
  await open(page, sandbox.anonKey, "implicit", appUrl);
  await press(page, "Add a security key", "Blue key");
  await expect(page.getByText("register done")).toBeVisible();
  await press(page, "Use the security key");
  await expect(page.getByText("authenticate done")).toBeVisible();
  expect(
    await sandbox.sql(`select aal, last_webauthn_challenge_data ->> 'type' as last
       from auth.sessions join auth.mfa_factors f on f.id = factor_id`),
  ).toEqual([{ aal: "aal2", last: "request" }]);
});
