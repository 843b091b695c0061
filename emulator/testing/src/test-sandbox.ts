// What every test runner's integration does around one test.
import type { Emulator } from "./emulator.js";
import type { Sandbox } from "./sandbox.js";
import type { LoggedRequest } from "./types.js";

/** A test's sandbox, and a way to end it. */
export interface TestSandbox {
  sandbox: Sandbox;
  /** Deletes it, and says which requests reached the main database meanwhile, if any did. */
  close(): Promise<string | undefined>;
}

const MOST_NAMED = 10;

export async function openTestSandbox(
  emulator: Emulator,
  from?: string,
): Promise<TestSandbox> {
  const [sandbox, [latest]] = await Promise.all([
    emulator.createSandbox({ from }),
    emulator.requests(),
  ]);
  const close = async () => {
    const route = `/requests?after=${latest?.id ?? 0}`;
    const [strays] = await Promise.all([
      emulator.control<LoggedRequest[]>("GET", route),
      sandbox.delete(),
    ]);
    if (strays.length === 0) return undefined;
    const names = new Set(
      strays.reverse().map((it) => `${it.method} ${it.path}`),
    );
    return `These reached the main database, and no sandbox, during this test: ${[...names].slice(0, MOST_NAMED).join(", ")}`;
  };
  return { sandbox, close };
}
