import { spawn, type ChildProcess } from "node:child_process";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import { findBinary } from "./binary.js";
import { Emulator } from "./emulator.js";
import type { Status } from "./types.js";

/** How much of a server's output is kept. */
const OUTPUT_LENGTH = 256 * 1024;

/** The flags of `emulator serve`, and how to run it. */
export interface LaunchOptions {
  /** A `supabase/` folder or its parent. By default, the nearest one. */
  project?: string;
  /** A folder to keep data in. By default nothing is kept. */
  data?: string;
  /** A saved state to start from. */
  fixture?: string;
  /** A built single-page app to serve at `/`. */
  site?: string;
  /** By default, a free one. */
  port?: number;
  /** More arguments for `serve`. */
  args?: string[];
  cwd?: string;
  /** Variables to add to this process's own. */
  env?: Record<string, string>;
}

/** A server that this process started. */
export class LaunchedEmulator extends Emulator {
  constructor(
    status: Status,
    readonly process: ChildProcess,
    /** What the server has logged. */
    readonly output: () => string,
    private readonly exited: Promise<number | null>,
  ) {
    super(status);
  }

  /** Lets this process end while the server runs, which then stops too. */
  unref(): void {
    this.process.unref();
    for (const pipe of this.process.stdio) (pipe as Socket | null)?.unref();
  }

  /** Stops the server, and gives its exit code once it has ended. */
  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<number | null> {
    await this.closeClients();
    // Windows has no signal that asks, but the server stops with its input.
    if (process.platform === "win32" && signal !== "SIGKILL")
      this.process.stdin?.end();
    else this.process.kill(signal);
    return this.exited;
  }
}

/** Starts a server and waits until it is ready. It ends with this process. */
export async function startEmulator(
  options: LaunchOptions = {},
): Promise<LaunchedEmulator> {
  const child = spawn(findBinary(), serveArguments(options), {
    cwd: options.cwd,
    env: { ...process.env, ...options.env },
  });
  let output = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    output = (output + text).slice(-OUTPUT_LENGTH);
  });
  const exited = new Promise<number | null>((done) => child.on("close", done));
  const line = await new Promise<string>((ready, fail) => {
    createInterface(child.stdout).once("line", ready);
    child.once("error", fail);
    void exited.then(() =>
      fail(new Error(`The emulator did not start:\n${output}`)),
    );
  });
  return new LaunchedEmulator(JSON.parse(line), child, () => output, exited);
}

function serveArguments(options: LaunchOptions): string[] {
  const { project, data, fixture, site, port = 0, args = [] } = options;
  const flags = Object.entries({ project, data, fixture, site, port })
    .filter(([, value]) => value !== undefined)
    .flatMap(([name, value]) => [`--${name}`, String(value)]);
  if (data === undefined) flags.push("--memory");
  return ["serve", "--json", "--exit-with-stdin", ...flags, ...args];
}
