// `sandboxFrom: "@setup"`. A test starts from what its set-up left, and none of that
// touches the main database. Each step is a copy of the one before:
//
//   main -> set-up projects -> a file's beforeAll -> a block's beforeAll -> the test
//
// The tests of a serial block go on in that block's sandbox. So do those whose
// `beforeAll` left a page open, as a page cannot move to another.
import type { TestInfo } from "@playwright/test";
import type { Emulator } from "../emulator.js";
import type { Sandbox } from "../sandbox.js";
import { leaseNew, type Lease } from "../test-sandbox.js";
import { hasOpenContexts } from "./contexts.js";
import {
  isSetupProject,
  projectStart,
  setupSandbox,
  setupSnapshot,
} from "./setup-projects.js";
import { groupsAround, hookAmong, isSerial, type Suite } from "./suites.js";

export const SETUP = "@setup";

interface Group extends Lease {
  suite: Suite;
}

/** The sandboxes that one worker keeps from test to test. */
export class Setup {
  /** Those around the latest test, outermost first. */
  readonly #groups: Group[] = [];
  #ofSetupProjects?: Sandbox;

  constructor(
    private readonly emulator: Emulator,
    private readonly isShared: boolean,
  ) {}

  /** The sandbox of the test or hook that is beginning. */
  async lease(info: TestInfo): Promise<Lease> {
    if (isSetupProject(info)) return this.#leaseToSetupProject(info);
    const around = groupsAround(info);
    const hook = hookAmong(around, info);
    // A worker that comes back to a block runs its `beforeAll` again.
    const over = this.#groups.findIndex(
      ({ suite }, at) =>
        suite !== around[at] || (suite === hook?.suite && hook.isFirst),
    );
    if (over >= 0) await this.end(over);
    const depth = hook ? around.indexOf(hook.suite) + 1 : around.length;
    for (const suite of around.slice(this.#groups.length, depth))
      this.#groups.push({ suite, ...(await this.#next(info)) });
    const own = hook && this.#groups[depth - 1];
    return own ? lent(own.sandbox) : this.#next(info);
  }

  /** Ends the groups from a depth on. */
  async end(depth = 0): Promise<void> {
    for (const group of this.#groups.splice(depth)) await group.release();
  }

  /** What a test or block gets inside the innermost group. */
  async #next(info: TestInfo): Promise<Lease> {
    const outer = this.#groups.at(-1)?.sandbox;
    const isInSerial = this.#groups.some(({ suite }) => isSerial(suite));
    if (outer && (isInSerial || hasOpenContexts(outer))) return lent(outer);
    const from = outer?.id ?? (await projectStart(this.emulator, info));
    await outer?.snapshot(from);
    const lease = await leaseNew(this.emulator, from);
    await outer?.control("DELETE", `/snapshots/${from}`);
    return lease;
  }

  async #leaseToSetupProject(info: TestInfo): Promise<Lease> {
    if (!this.isShared)
      throw new Error(
        "A set-up project needs one emulator for all workers. Use emulatorServer() in place of emulatorLaunch.",
      );
    this.#ofSetupProjects ??= await setupSandbox(this.emulator, info);
    const sandbox = this.#ofSetupProjects;
    return { sandbox, release: () => sandbox.snapshot(setupSnapshot(info)) };
  }
}

function lent(sandbox: Sandbox): Lease {
  return { sandbox, release: async () => {} };
}
