import { availableParallelism } from "node:os";
import { defineConfig } from "@playwright/test";
import type { EmulatorOptions } from "supabase-emulator/playwright";
import { chromiumArgs, findChromium } from "./scripts/chromium.mjs";
import { debugBinary } from "./scripts/workspace.mjs";

process.env.EMULATOR_BIN ??= debugBinary;

export default defineConfig<EmulatorOptions>({
  tsconfig: "./tsconfig.json",
  fullyParallel: true,
  // The default of half the cores would leave one worker on a small machine.
  workers: Math.min(availableParallelism(), 8),
  retries: 0,
  forbidOnly: Boolean(process.env.CI),
  timeout: 60_000,
  expect: { timeout: 10_000 },
  reporter: [["list"], ["html", { open: "never" }]],
  use: {
    // Each worker serves the demo and its app on a free port.
    emulatorLaunch: { project: "fixtures/portfolio", site: "app/dist" },
    launchOptions: { executablePath: findChromium(), args: chromiumArgs },
    screenshot: "only-on-failure",
  },
  projects: [
    { name: "app", testDir: "app/e2e" },
    {
      name: "auth",
      testDir: "emulator/auth/e2e",
      use: {
        emulatorLaunch: {
          project: "emulator/auth/e2e/project",
          site: "emulator/auth/e2e/site",
        },
      },
    },
    { name: "console", testDir: "emulator/console/e2e" },
    { name: "testing", testDir: "emulator/testing/e2e" },
  ],
});
