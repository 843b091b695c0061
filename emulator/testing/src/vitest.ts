// For `setupFiles`: gives each Vitest test a sandbox, and sends it all that the test does.
import * as vitest from "vitest";
import { connectEmulator } from "./emulator.js";
import { isMutating, reasonToSkip } from "./mutate.js";
import { setRunning, within } from "./routing/current.js";
import { routeOutgoing } from "./routing/index.js";
import type { Sandbox } from "./sandbox.js";
import { openTestSandbox } from "./test-sandbox.js";

declare module "vitest" {
  interface TestContext {
    /** This test's own backend. */
    sandbox: Sandbox;
  }
}

type Task = vitest.TestContext["task"];
type AroundEach = (
  hook: (
    run: () => Promise<void>,
    context: vitest.TestContext,
  ) => Promise<void>,
) => void;

const emulator = await connectEmulator();
routeOutgoing(emulator.dbUrl);

/** Gives the test its sandbox, and a function to call when it has ended. */
async function begin(task: Task): Promise<() => Promise<void>> {
  const from = process.env.EMULATOR_SANDBOX_FROM;
  const { sandbox, close } = await openTestSandbox(
    emulator,
    from,
    task.file.filepath,
  );
  task.context.sandbox = sandbox;
  if (!task.concurrent) setRunning(sandbox.id);
  return async () => {
    setRunning(null);
    const strays = await close();
    if (strays) console.warn(strays);
  };
}

if (isMutating())
  vitest.beforeEach(({ task, skip }) => {
    if (reasonToSkip(task.file.filepath)) skip();
  });

const { aroundEach } = vitest as { aroundEach?: AroundEach };
if (aroundEach) {
  aroundEach(async (run, { task }) => {
    const end = await begin(task);
    await within(task.context.sandbox.id, run).finally(end);
  });
} else {
  // Before Vitest 4.1 nothing surrounds a test, so its function and hooks are wrapped.
  const name = "vitest/suite";
  const suites: typeof import("vitest/suite") = await import(name);
  const wrappers = new WeakSet<object>();
  const wrap = <F extends (...args: never[]) => unknown>(
    work: F,
    contextOf: (first: unknown) => vitest.TestContext,
  ): F => {
    if (wrappers.has(work)) return work;
    const wrapper = (...args: never[]) =>
      within(contextOf(args[0]).sandbox?.id ?? null, () => work(...args));
    wrappers.add(wrapper);
    return wrapper as F;
  };
  const ofHook = (context: unknown) => context as vitest.TestContext;
  vitest.beforeEach(async ({ task, onTestFinished }) => {
    onTestFinished(await begin(task));
    suites.setFn(
      task,
      wrap(suites.getFn(task), () => task.context),
    );
    for (let suite = task.suite; suite; suite = suite.suite) wrapHooks(suite);
    wrapHooks(task.file);
  });
  const wrapHooks = (suite: vitest.RunnerTestSuite) => {
    const { beforeEach, afterEach } = suites.getHooks(suite);
    for (const hooks of [beforeEach, afterEach])
      hooks.forEach((hook, at) => (hooks[at] = wrap(hook, ofHook)));
  };
}
