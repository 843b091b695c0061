// The `describe` blocks around a test, and the hook that is running. Playwright has
// no public way to ask, so all that we know of its insides is in this file.
import type { TestInfo } from "@playwright/test";

/** A file or a `describe` block. */
export interface Suite {
  parent?: Suite;
  _parallelMode: string;
  _hooks: { type: string; location: object }[];
  allTests(): { fn: unknown; parent: Suite; titlePath(): string[] }[];
}

/** A `beforeAll` or `afterAll` that is running. */
export interface Hook {
  suite: Suite;
  /** Whether it is the first `beforeAll` of its suite. */
  isFirst: boolean;
}

interface TestType {
  _currentSuite(this: TestType, ...args: unknown[]): Suite | undefined;
}

interface Running {
  _timeoutManager?: {
    _running?: { runnable: { type: string; location?: object } };
  };
}

const files = new Set<Suite>();

/** Notes each file that declares tests from now on, with any `test` object. */
export function watchSuites(test: object): void {
  const type = Object.getOwnPropertySymbols(test)
    .map((key) => Reflect.get(test, key) as Partial<TestType> | undefined)
    .find((value) => value?._currentSuite);
  if (!type) return;
  const prototype: TestType = Object.getPrototypeOf(type);
  const currentSuite = prototype._currentSuite;
  prototype._currentSuite = function (...args) {
    const suite = currentSuite.apply(this, args);
    if (suite && !suite.parent) files.add(suite);
    return suite;
  };
}

/** The suites around a test, outermost first, whose tests build on a hook or on each other. */
export function groupsAround(info: TestInfo): Suite[] {
  const titles = (path: string[]) => path.slice(1).join("\n");
  const test = [...files]
    .flatMap((file) => file.allTests())
    .find(
      (it) =>
        it.fn === info.fn && titles(it.titlePath()) === titles(info.titlePath),
    );
  if (!test)
    throw new Error(
      `sandboxFrom: "@setup" does not work with Playwright ${info.config.version}. Use "@main".`,
    );
  const around: Suite[] = [];
  for (let it: Suite | undefined = test.parent; it; it = it.parent)
    if (isSerial(it) || it._hooks.some(({ type }) => isForAll(type)))
      around.unshift(it);
  return around;
}

export function isSerial(suite: Suite): boolean {
  return suite._parallelMode === "serial";
}

export function isInHook(info: TestInfo): boolean {
  return isForAll(runnable(info)?.type);
}

/** The running hook, which belongs to one of `suites`. */
export function hookAmong(suites: Suite[], info: TestInfo): Hook | undefined {
  if (!isInHook(info)) return undefined;
  const isRunning = (hook?: { location: object }) =>
    hook?.location === runnable(info)?.location;
  const suite = suites.find(({ _hooks }) => _hooks.some(isRunning));
  const first = suite?._hooks.find(({ type }) => type === "beforeAll");
  return suite && { suite, isFirst: isRunning(first) };
}

function isForAll(type?: string): boolean {
  return type === "beforeAll" || type === "afterAll";
}

function runnable(info: TestInfo) {
  return (info as Running)._timeoutManager?._running?.runnable;
}
