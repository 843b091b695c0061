import { findBinary } from "../binary.js";
import type { LaunchOptions } from "../launch.js";
import { isMutating } from "../mutate.js";
import { withRegister } from "../node-options.js";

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
  dbPort = 0,
  mailPort = 0,
}: Pick<LaunchOptions, "port" | "project" | "fixture" | "site"> & {
  /** By default, free ones. The Supabase CLI's are 54322 and 54324. */
  dbPort?: number;
  mailPort?: number;
} = {}): WebServer {
  const origin = `http://127.0.0.1:${port}`;
  if (isMutating() && process.env.EMULATOR_URL !== origin)
    throw new Error(
      `The tests would miss the mutants, as they use port ${port}. Run \`emulator mutate --port ${port}\`.`,
    );
  process.env.EMULATOR_URL = origin;
  const flags = Object.entries({ port, project, fixture, site })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `--${name} ${quote(String(value))}`);
  return {
    command: `${quote(findBinary())} serve --memory --quiet --db-port ${dbPort} --mail-port ${mailPort} ${flags.join(" ")}`,
    url: `${origin}/_emulator/status.json`,
    reuseExistingServer: isMutating() || !process.env.CI,
  };
}

/**
 * Runs an app's Node server so that it passes on the sandbox of each request. It
 * takes what Playwright's `webServer` does. One that is already running is not
 * used, as it would send every test to the main database.
 */
export function appServer<
  Server extends { command: string; env?: Record<string, string> },
>(server: Server): Server {
  const options = server.env?.NODE_OPTIONS ?? process.env.NODE_OPTIONS;
  const env = { ...server.env, NODE_OPTIONS: withRegister(options) };
  return { ...server, env, reuseExistingServer: false };
}

function quote(word: string): string {
  return process.platform === "win32"
    ? `"${word}"`
    : `'${word.replaceAll("'", `'\\''`)}'`;
}
