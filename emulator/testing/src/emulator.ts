import { Backend } from "./backend.js";
import { request } from "./control.js";
import { Sandbox, type SandboxAddress } from "./sandbox.js";
import type { Status } from "./types.js";

/** Where the emulator listens unless it is told otherwise. */
const DEFAULT_URL = "http://127.0.0.1:54321";

/** A running server. As a backend, it is the main database. */
export class Emulator extends Backend {
  constructor(status: Status) {
    super(status, status.api_url, status.db_url);
  }

  /** A copy of the freshly seeded state, or of the snapshot named by `from`. */
  async createSandbox({ from }: { from?: string } = {}): Promise<Sandbox> {
    const address = await this.control<SandboxAddress>("POST", "/sandboxes", {
      from,
    });
    return new Sandbox(this.status, address);
  }
}

/** Finds a server that is already running on this machine. */
export async function connectEmulator(
  url: string = process.env.EMULATOR_URL ?? DEFAULT_URL,
): Promise<Emulator> {
  try {
    const statusUrl = new URL("/_emulator/status.json", url).href;
    return new Emulator(await request<Status>("GET", statusUrl, ""));
  } catch (cause) {
    throw new Error(
      `No emulator answers at ${url}. Start one with \`emulator serve\`.`,
      { cause },
    );
  }
}
