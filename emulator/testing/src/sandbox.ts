import { Backend } from "./backend.js";
import { EmulatorError, request } from "./control.js";
import type { SandboxAddress, Status } from "./types.js";

export type { SandboxAddress };

/** A private copy of the backend, reached at its own `apiUrl` or by its tag. */
export class Sandbox extends Backend {
  readonly id: string;
  /** After a space in a User-Agent, it sends the ordinary URL here. */
  readonly userAgentTag: string;

  constructor(status: Status, address: SandboxAddress) {
    super(status, address.api_url, address.db_url);
    this.id = address.id;
    this.userAgentTag = address.user_agent_tag;
  }

  /** Deletes the sandbox, if it is still there. */
  async delete(): Promise<void> {
    await this.closeClients();
    const url = `${this.status.api_url}/_emulator/v1/sandboxes/${this.id}`;
    try {
      await request("DELETE", url, this.serviceRoleKey);
    } catch (error) {
      if (!(error instanceof EmulatorError && error.status === 404))
        throw error;
    }
  }
}
