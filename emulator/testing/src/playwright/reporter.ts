// For `reporter`: counts what the backend runs during the tests, and prints a summary.
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import type { FullConfig, Reporter } from "@playwright/test/reporter";
import { connectEmulator, type Emulator } from "../emulator.js";
import { isMutating } from "../mutate.js";

export interface CoverageOptions {
  /** Where to write LCOV, from the configuration's folder. */
  lcov?: string;
}

export default class CoverageReporter implements Reporter {
  #counting?: Promise<Emulator>;
  #folder = ".";

  constructor(private readonly options: CoverageOptions = {}) {}

  printsToStdio(): boolean {
    return false;
  }

  // Playwright does not wait for this, but starting a worker takes far longer.
  onBegin({ configFile }: FullConfig): void {
    if (isMutating() || process.argv.includes("--list")) return;
    this.#folder = dirname(configFile ?? ".");
    this.#counting = connectEmulator().then(async (emulator) => {
      await emulator.startCoverage();
      return emulator;
    });
    // `onEnd` reports a failure.
    this.#counting.catch(() => {});
  }

  async onEnd(): Promise<void> {
    const emulator = await this.#counting;
    if (!emulator) return;
    console.log(`\n${await emulator.coverage("summary")}`);
    if (!this.options.lcov) return;
    const file = resolve(this.#folder, this.options.lcov);
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, await emulator.coverage("lcov"));
  }
}
