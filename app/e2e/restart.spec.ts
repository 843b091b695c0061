import { startEmulator } from "supabase-emulator";
import { expect, PASSWORD, test } from "./fixtures";
import { field, link } from "./locators";
import { signInByForm, submit } from "./steps";

test("an account made in the app is still there after a restart", async ({
  page,
  emulatorLaunch,
  browserUserAgent,
}, testInfo) => {
  // Without the tag of this test's sandbox, the page reaches the stored database.
  const devTools = await page.context().newCDPSession(page);
  await devTools.send("Emulation.setUserAgentOverride", {
    userAgent: browserUserAgent,
  });

  async function whileServing(visit: (site: string) => Promise<void>) {
    const emulator = await startEmulator({
      ...emulatorLaunch,
      data: testInfo.outputPath("data"),
    });
    try {
      await visit(emulator.status.site_url);
    } finally {
      await page.evaluate(() => localStorage.clear());
      await page.goto("about:blank");
      await emulator.stop();
    }
  }

  await whileServing(async (site) => {
    await page.goto(new URL("/signup", site).href);
    await submit(
      page,
      {
        "Full name": "Nila Sen",
        "Email or phone": "nila@example.com",
        Password: PASSWORD,
      },
      "Create account",
    );
    await expect(link(page, "Settings")).toBeVisible();
  });

  await whileServing(async (site) => {
    await page.goto(new URL("/settings", site).href);
    await signInByForm(page, "nila@example.com");
    await expect(field(page, "Full name")).toHaveValue("Nila Sen");
  });
});
