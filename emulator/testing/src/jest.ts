// For `testEnvironment`: gives each Jest test a sandbox, and sends it all that the test does.
import { TestEnvironment } from "jest-environment-node";
import { connectEmulator, type Emulator } from "./emulator.js";
import { currentSandbox, setRunning, within } from "./routing/current.js";
import { routeOutgoing } from "./routing/index.js";
import type { Sandbox } from "./sandbox.js";
import { openTestSandbox, type TestSandbox } from "./test-sandbox.js";

declare global {
  /** The running test's own backend, under `supabase-emulator/jest`. */
  const sandbox: Sandbox;
}

/** The parts of jest-circus's tests and events that matter here. */
interface Test {
  concurrent: boolean;
  fn: () => unknown;
}
interface Block {
  children: (Test | Block)[];
}
interface Event {
  name: string;
  test?: Test;
}

export default class SandboxEnvironment extends TestEnvironment {
  #emulator!: Emulator;
  readonly #open = new Map<Test, Promise<TestSandbox>>();
  readonly #byId = new Map<string | null, Sandbox>();

  override async setup(): Promise<void> {
    await super.setup();
    this.#emulator = await connectEmulator();
    routeOutgoing(this.#emulator.dbUrl);
    Object.defineProperty(this.global, "sandbox", {
      configurable: true,
      get: () => this.#byId.get(currentSandbox()),
    });
  }

  async handleTestEvent(
    { name, test }: Event,
    state: { rootDescribeBlock: Block },
  ): Promise<void> {
    if (name === "run_start") this.#wrapConcurrent(state.rootDescribeBlock);
    if (name === "test_started" && test && !test.concurrent)
      setRunning(await this.#sandboxOf(test));
    if (name === "test_done" && test) await this.#close(test);
  }

  #wrapConcurrent(block: Block): void {
    for (const child of block.children) {
      if ("children" in child) this.#wrapConcurrent(child);
      else if (child.concurrent) {
        const run = child.fn;
        child.fn = async () => within(await this.#sandboxOf(child), run);
      }
    }
  }

  async #sandboxOf(test: Test): Promise<string> {
    const from = process.env.EMULATOR_SANDBOX_FROM;
    const opening =
      this.#open.get(test) ?? openTestSandbox(this.#emulator, from);
    this.#open.set(test, opening);
    const { sandbox } = await opening;
    this.#byId.set(sandbox.id, sandbox);
    return sandbox.id;
  }

  async #close(test: Test): Promise<void> {
    const opened = await this.#open.get(test);
    if (!opened) return;
    setRunning(null);
    this.#open.delete(test);
    this.#byId.delete(opened.sandbox.id);
    const strays = await opened.close();
    if (strays) this.global.console.warn(strays);
  }
}
