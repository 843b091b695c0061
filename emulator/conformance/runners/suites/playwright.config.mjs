import { defineConfig } from "supabase-emulator/playwright";
import { chromiumArgs, findChromium } from "../../../../scripts/chromium.mjs";

const python = process.platform === "win32" ? "python" : "python3";

export default defineConfig({
  fullyParallel: true,
  workers: 2,
  outputDir: process.env.OUTPUT,
  reporter: [["line"], ["supabase-emulator/playwright/reporter"]],
  use: {
    sandboxFrom: "@setup",
    launchOptions: { executablePath: findChromium(), args: chromiumArgs },
  },
  projects: [
    { name: "setup", testMatch: "*.playwright.mjs", grep: /@setup/ },
    {
      name: "tests",
      testMatch: "*.playwright.mjs",
      grepInvert: /@setup/,
      dependencies: ["setup"],
      use: { appLaunch: { command: `${python} ../app.py` } },
    },
  ],
});
