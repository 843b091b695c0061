import { execFile } from "node:child_process";
import { join } from "node:path";
import {
  findBinary,
  startEmulator,
  type LaunchedEmulator,
  type LaunchOptions,
} from "supabase-emulator";
import { onTestFinished } from "vitest";
import { Folder, type Files } from "./folder.js";

/** How a command ended. */
export interface Finished {
  code: number | null;
  stdout: string;
  stderr: string;
}

/**
 * A developer's directory, for tests of commands and restarts. It and the
 * servers started in it go when the test ends.
 */
export class Workspace extends Folder {
  readonly #servers: LaunchedEmulator[] = [];

  /** The files go in `supabase/`. With none, the directory is empty. */
  constructor(project: Files = {}) {
    super();
    this.writeProject(project);
    onTestFinished(async () => {
      await Promise.all(this.#servers.map((server) => server.stop("SIGKILL")));
      this.remove();
    });
  }

  writeProject(files: Files): void {
    for (const [name, contents] of Object.entries(files))
      this.write({ [join("supabase", name)]: contents });
  }

  /** Serves the project, on the same stored data as `run` uses. */
  async serve(options: LaunchOptions = {}): Promise<LaunchedEmulator> {
    const defaults = { cwd: this.path, data: "data" };
    const server = await startEmulator({ ...defaults, ...options });
    this.#servers.push(server);
    return server;
  }

  /** Runs the binary here to its end. Pass `--data data` to see stored data. */
  run(args: string[], input: string = ""): Promise<Finished> {
    return new Promise((done) => {
      const options = { cwd: this.path, maxBuffer: 2 ** 28, timeout: 60_000 };
      const child = execFile(findBinary(), args, options, (_, stdout, stderr) =>
        done({ code: child.exitCode, stdout, stderr }),
      );
      child.stdin?.on("error", () => {}).end(input);
    });
  }
}
