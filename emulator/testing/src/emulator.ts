import { Backend } from "./backend.js";
import { fetchStatus } from "./control.js";
import { Sandbox, type SandboxAddress } from "./sandbox.js";
import type { Status } from "./types.js";

/** A running server. As a backend, it is the main database. */
export class Emulator extends Backend {
  constructor(status: Status) {
    super(status, status.api_url, status.db_url);
  }

  /** A copy of the freshly seeded state, or of the snapshot named by `from`. `"@main"` is the main database as it is now. */
  async createSandbox({ from }: { from?: string } = {}): Promise<Sandbox> {
    const address = await this.control<SandboxAddress>("POST", "/sandboxes", {
      from,
    });
    return new Sandbox(this.status, address);
  }
}

/** Finds a server that is already running on this machine. */
export async function connectEmulator(url?: string): Promise<Emulator> {
  return new Emulator(await fetchStatus(url));
}
