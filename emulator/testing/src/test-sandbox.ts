// What every test runner's integration does around one test.
import type { Emulator } from "./emulator.js";
import type { Sandbox } from "./sandbox.js";
import type { LoggedRequest } from "./types.js";

/**
 * A sandbox on loan to a test or hook, which calls `release` when it has
 * finished.
 */
export interface Lease {
  sandbox: Sandbox;
  release(): Promise<void>;
}

/** A test's sandbox, and a way to end it. */
export interface TestSandbox {
  sandbox: Sandbox;
  /** Releases it, and says which requests and statements reached the main database meanwhile, if any did. */
  close(): Promise<string | undefined>;
}

/** A request, or an event, which has no status. */
type Logged = Omit<LoggedRequest, "status"> & { status: number | null };

const MOST_NAMED = 10;

/** A new sandbox, which is deleted on release. */
export async function leaseNew(
  emulator: Emulator,
  from?: string,
  file?: string,
): Promise<Lease> {
  const sandbox = await emulator.createSandbox({ from, file });
  return { sandbox, release: () => sandbox.delete() };
}

export function openTestSandbox(
  emulator: Emulator,
  from?: string,
  file?: string,
): Promise<TestSandbox> {
  return watchingMain(emulator, leaseNew(emulator, from, file));
}

/** Notes what reaches the main database until a lease ends. */
export async function watchingMain(
  emulator: Emulator,
  lease: Promise<Lease>,
): Promise<TestSandbox> {
  const logged = (after: number) =>
    emulator.control<Logged[]>("GET", `/requests?events=true&after=${after}`);
  const [{ sandbox, release }, [latest]] = await Promise.all([
    lease,
    logged(0),
  ]);
  const close = async () => {
    const [entries] = await Promise.all([logged(latest?.id ?? 0), release()]);
    const strays = entries.filter(
      (it) => it.status !== null || it.method === "SQL",
    );
    if (strays.length === 0) return undefined;
    const names = new Set(
      strays.reverse().map((it) => `${it.method} ${it.path}`),
    );
    return `These reached the main database, and no sandbox, during this test: ${[...names].slice(0, MOST_NAMED).join(", ")}`;
  };
  return { sandbox, close };
}
