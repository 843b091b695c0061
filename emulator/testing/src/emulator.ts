import { Backend } from "./backend.js";
import { fetchStatus } from "./control.js";
import { isMutating } from "./mutate.js";
import { Sandbox, type SandboxAddress } from "./sandbox.js";
import type { Coverage, Status } from "./types.js";

/** A running server. As a backend, it is the main database. */
export class Emulator extends Backend {
  constructor(status: Status) {
    super(status, status.api_url, status.db_url);
  }

  /** A copy of the freshly seeded state, or of the snapshot named by `from`. `"@main"` is the main database as it is now. `file` is the test's, for `emulator mutate`. */
  async createSandbox({
    from,
    file,
  }: { from?: string; file?: string } = {}): Promise<Sandbox> {
    const address = await this.control<SandboxAddress>("POST", "/sandboxes", {
      from,
      file: isMutating() ? file : undefined,
    });
    return new Sandbox(this.status, address);
  }

  /** Counts from zero what runs here and in every sandbox. */
  startCoverage(): Promise<void> {
    return this.control("DELETE", "/coverage");
  }

  /** The counts so far, or their text as LCOV or as a summary. */
  coverage(): Promise<Coverage>;
  coverage(format: "lcov" | "summary"): Promise<string>;
  async coverage(format?: string): Promise<Coverage | string> {
    const query = format ? `?format=${format}` : "";
    return (
      (await this.control<Coverage | undefined>("GET", `/coverage${query}`)) ??
      ""
    );
  }
}

/** Finds a server that is already running on this machine. */
export async function connectEmulator(url?: string): Promise<Emulator> {
  return new Emulator(await fetchStatus(url));
}
