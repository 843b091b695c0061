// For `reporter`: counts what the backend runs during the tests, and prints a summary.
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type {
  FullConfig,
  Reporter,
  Suite,
  TestCase,
} from "@playwright/test/reporter";
import { isMutating } from "../mutate.js";

export interface CoverageOptions {
  /** Where to write LCOV, from the configuration's folder. */
  lcov?: string;
}

export default class CoverageReporter implements Reporter {
  /** The tests that have yet to end. Not set if nothing is counted. */
  #pending?: Set<TestCase>;
  #folder = ".";
  #summary = "No coverage of the backend, as the run ended early.";

  constructor(private readonly options: CoverageOptions = {}) {}

  printsToStdio(): boolean {
    return false;
  }

  onBegin({ configFile }: FullConfig, suite: Suite): void {
    const tests = suite.allTests();
    if (tests.length === 0 || isMutating() || process.argv.includes("--list"))
      return;
    this.#folder = dirname(configFile ?? ".");
    controlNow("DELETE", "/coverage");
    this.#pending = new Set(tests);
  }

  // By `onEnd`, Playwright has stopped the server.
  onTestEnd(test: TestCase): void {
    this.#pending?.delete(test);
    if (this.#pending?.size !== 0) return;
    this.#summary = controlNow("GET", "/coverage?format=summary");
    if (!this.options.lcov) return;
    const file = resolve(this.#folder, this.options.lcov);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, controlNow("GET", "/coverage?format=lcov"));
  }

  onEnd(): void {
    if (this.#pending) console.log(`\n${this.#summary}`);
  }
}

/** Playwright waits for no promise of those hooks, so another process makes the request. */
function controlNow(method: string, route: string): string {
  const script = `
    const [module, method, route] = process.argv.slice(1);
    const { fetchStatus, request } = await import(module);
    try {
      const { api_url, service_role_key } = await fetchStatus();
      const answer = await request(method, api_url + "/_emulator/v1" + route, service_role_key);
      if (typeof answer === "string") process.stdout.write(answer);
    } catch (error) {
      process.stdout.write(error.message);
      process.exitCode = 1;
    }`;
  const module = new URL("../control.js", import.meta.url).href;
  const { status, stdout } = spawnSync(
    process.execPath,
    ["--input-type=module", "-e", script, module, method, route],
    { encoding: "utf8", maxBuffer: 2 ** 28 },
  );
  if (status === 0) return stdout;
  throw new Error(
    `The coverage reporter needs one server for all workers, such as emulatorServer() starts. ${stdout}`,
  );
}
