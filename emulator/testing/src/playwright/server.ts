import { findBinary } from "../binary.js";
import type { LaunchOptions } from "../launch.js";

/** An entry for `webServer` in a Playwright configuration. */
export interface WebServer {
  command: string;
  url: string;
  reuseExistingServer: boolean;
}

/**
 * Runs one emulator for all workers, in memory, on the port that the app
 * expects. Outside CI, a server that is already there is used: tests only touch
 * their sandboxes.
 */
export function emulatorServer({
  port = 54321,
  project,
  fixture,
  site,
}: Pick<
  LaunchOptions,
  "port" | "project" | "fixture" | "site"
> = {}): WebServer {
  const origin = `http://127.0.0.1:${port}`;
  process.env.EMULATOR_URL = origin;
  const flags = Object.entries({ port, project, fixture, site })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `--${name} ${quote(String(value))}`);
  return {
    command: `${quote(findBinary())} serve --memory --quiet --db-port 0 --mail-port 0 ${flags.join(" ")}`,
    url: `${origin}/_emulator/status.json`,
    reuseExistingServer: !process.env.CI,
  };
}

function quote(word: string): string {
  return process.platform === "win32"
    ? `"${word}"`
    : `'${word.replaceAll("'", `'\\''`)}'`;
}
