import {
  test as base,
  type BrowserContext,
  type Fixtures,
  type PlaywrightTestArgs,
  type PlaywrightTestOptions,
  type PlaywrightWorkerArgs,
  type PlaywrightWorkerOptions,
  type TestInfo,
  type TestType,
} from "@playwright/test";
import type { Session } from "@supabase/supabase-js";
import { startApp, type App, type AppOptions } from "../app/index.js";
import { connectEmulator, type Emulator } from "../emulator.js";
import { startEmulator, type LaunchOptions } from "../launch.js";
import { reasonToSkip } from "../mutate.js";
import { setRunning } from "../routing/current.js";
import { routeOutgoing } from "../routing/index.js";
import type { Sandbox } from "../sandbox.js";
import { leaseNew, watchingMain } from "../test-sandbox.js";
import type { Aal, Who } from "../types.js";
import {
  addAuthenticator,
  type Authenticator,
  type AuthenticatorOptions,
} from "./authenticator.js";
import { joinSandbox, ownUserAgent } from "./contexts.js";
import {
  defaultStorageKey,
  storeSession,
  type SessionPlace,
} from "./session.js";
import { isSetupProject } from "./setup-projects.js";
import { Setup, SETUP } from "./setup.js";
import { isInHook, watchSuites } from "./suites.js";

// So that a file changes only the name of what it imports from.
export * from "@playwright/test";
export type { Authenticator, AuthenticatorOptions };
export { appServer, emulatorServer } from "./server.js";

/** How to sign in. The defaults come from the options of the same names. */
export interface SignInOptions extends Partial<SessionPlace> {
  aal?: Aal;
  /** By default, the test's own. */
  context?: BrowserContext;
}

interface TestOptions {
  /** The snapshot that sandboxes copy, `"@main"` or `"@setup"`. By default, the seeded state. */
  sandboxFrom: string | undefined;
  /** Where the app keeps its session. */
  sessionPlace: Partial<SessionPlace>;
}

interface WorkerOptions {
  /** Starts an emulator for each worker, instead of using a running one. */
  emulatorLaunch: LaunchOptions | undefined;
  /** Starts the app for each worker, at `baseURL`. It suits a server in any language. */
  appLaunch: AppOptions | undefined;
}

/** What may go in `use`. */
export type EmulatorOptions = TestOptions & WorkerOptions;

/** What each test gets. */
export interface EmulatorTestFixtures extends TestOptions {
  /** This test's own backend. All its pages and requests reach it. */
  sandbox: Sandbox;
  /** Signs in a user, or a new one. Call it before opening the app. */
  signIn: (who?: Who, options?: SignInOptions) => Promise<Session>;
  /** Gives a page a virtual authenticator, for passkeys and WebAuthn factors. */
  addAuthenticator: (options?: AuthenticatorOptions) => Promise<Authenticator>;
}

/** What the tests of one worker share. */
export interface EmulatorWorkerFixtures extends WorkerOptions {
  emulator: Emulator;
  browserUserAgent: string;
}

interface InnerTestFixtures {
  /** Sends all that the test does to a sandbox, until the function that it gives is called. */
  _enterSandbox: (sandbox: Sandbox) => () => void;
  /** The sandbox of the running `beforeAll` or `afterAll`, if it has one. */
  _hookSandbox: Sandbox | undefined;
}

interface InnerWorkerFixtures {
  _workerApp: App | undefined;
  _workerSetup: Setup;
}

/** Playwright's own fixtures use this to run around `beforeAll` and `afterAll` too. */
const IN_HOOKS_TOO = "all-hooks-included" as unknown as true;

watchSuites(base);

const fixtures: Fixtures<
  EmulatorTestFixtures & InnerTestFixtures,
  EmulatorWorkerFixtures & InnerWorkerFixtures,
  PlaywrightTestArgs & PlaywrightTestOptions,
  PlaywrightWorkerArgs
> = {
  emulatorLaunch: [undefined, { option: true, scope: "worker" }],
  appLaunch: [undefined, { option: true, scope: "worker" }],
  sandboxFrom: [undefined, { option: true }],
  sessionPlace: [{}, { option: true }],

  emulator: [
    async ({ emulatorLaunch }, use) => {
      const launched = emulatorLaunch && (await startEmulator(emulatorLaunch));
      const emulator = launched ?? (await connectEmulator());
      routeOutgoing(emulator.dbUrl);
      await use(emulator);
      await launched?.stop();
    },
    { scope: "worker", timeout: 120_000 },
  ],

  browserUserAgent: [
    async ({ browser }, use) => use(await ownUserAgent(browser)),
    { scope: "worker", box: true },
  ],

  _workerApp: [
    async ({ emulator, appLaunch }, use) => {
      const app = appLaunch && (await startApp(emulator, appLaunch));
      await use(app);
      await app?.stop();
    },
    { scope: "worker", box: true, timeout: 0 },
  ],

  _workerSetup: [
    async ({ emulator, emulatorLaunch }, use) => {
      const setup = new Setup(emulator, !emulatorLaunch);
      await use(setup);
      await setup.end();
    },
    { scope: "worker", box: true },
  ],

  baseURL: async ({ baseURL, emulator, _workerApp }, use) =>
    use(_workerApp?.url ?? baseURL ?? emulator.status.site_url),

  _enterSandbox: [
    ({ browser, playwright, userAgent, browserUserAgent, _workerApp }, use) =>
      use((sandbox) => {
        const agent = userAgent ?? browserUserAgent;
        const leave = joinSandbox(sandbox, browser, playwright.request, agent);
        setRunning(sandbox.id);
        _workerApp?.follow(sandbox);
        return () => {
          setRunning(null);
          leave();
        };
      }),
    { box: true },
  ],

  _hookSandbox: [
    async (
      { sandboxFrom, _enterSandbox, _workerApp, _workerSetup },
      use,
      testInfo,
    ) => {
      if (!isInHook(testInfo)) return use(undefined);
      if (sandboxFrom !== SETUP) {
        _workerApp?.follow(null);
        return use(undefined);
      }
      const { sandbox, release } = await _workerSetup.lease(testInfo);
      const leave = _enterSandbox(sandbox);
      await use(sandbox);
      leave();
      await release();
    },
    { auto: IN_HOOKS_TOO, box: true },
  ],

  sandbox: [
    async (
      { emulator, sandboxFrom, _enterSandbox, _hookSandbox, _workerSetup },
      use,
      testInfo,
    ) => {
      if (_hookSandbox) return use(_hookSandbox);
      // What a set-up project does may matter to any test.
      const file = isSetupProject(testInfo) ? undefined : testInfo.file;
      const reason = file && reasonToSkip(file);
      if (reason) testInfo.skip(true, reason);
      const { sandbox, close } = await watchingMain(
        emulator,
        sandboxFrom === SETUP
          ? _workerSetup.lease(testInfo)
          : leaseNew(emulator, sandboxFrom, file),
      );
      const leave = _enterSandbox(sandbox);
      await use(sandbox);
      leave();
      if (testInfo.status !== "passed" && testInfo.status !== "skipped")
        await attachRequests(sandbox, testInfo);
      const description = await close();
      if (description)
        testInfo.annotations.push({ type: "main database", description });
    },
    { auto: true },
  ],

  addAuthenticator: ({ page }, use) =>
    use((options) =>
      addAuthenticator(options?.page ?? page, options?.transport),
    ),

  signIn: ({ sandbox, context, baseURL, sessionPlace }, use) =>
    use(async (who, { aal, context: target = context, ...place } = {}) => {
      const user = who ?? (await sandbox.createUser({ totp: aal === "aal2" }));
      const session = await sandbox.session(user, { aal });
      await storeSession(target, session, {
        storage: "localStorage",
        storageKey: defaultStorageKey(sandbox.apiUrl),
        appUrl: baseURL ?? sandbox.status.site_url,
        ...sessionPlace,
        ...place,
      });
      return session;
    }),
};

/**
 * Playwright's `test` with a sandbox for each test. Extend it, or join it to
 * your own with Playwright's `mergeTests`.
 */
export const test: TestType<
  PlaywrightTestArgs & PlaywrightTestOptions & EmulatorTestFixtures,
  PlaywrightWorkerArgs & PlaywrightWorkerOptions & EmulatorWorkerFixtures
> = base.extend(fixtures);

export default test;

async function attachRequests(
  sandbox: Sandbox,
  testInfo: TestInfo,
): Promise<void> {
  const lines = (await sandbox.requests())
    .reverse()
    .flatMap(({ status, method, path, role, notes }) => [
      `${status} ${method} ${path} ${role ?? ""}`,
      ...notes.map((note) => `    ${note}`),
    ]);
  await testInfo.attach("emulator requests", {
    body: lines.join("\n"),
    contentType: "text/plain",
  });
}
