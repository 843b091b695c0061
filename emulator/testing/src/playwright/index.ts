import {
  test as base,
  type BrowserContext,
  type Fixtures,
  type PlaywrightTestArgs,
  type PlaywrightTestOptions,
  type PlaywrightWorkerArgs,
  type TestInfo,
} from "@playwright/test";
import type { Session } from "@supabase/supabase-js";
import { connectEmulator, type Emulator } from "../emulator.js";
import { startEmulator, type LaunchOptions } from "../launch.js";
import { setRunning } from "../routing/current.js";
import { routeOutgoing } from "../routing/index.js";
import type { Sandbox } from "../sandbox.js";
import { openTestSandbox } from "../test-sandbox.js";
import type { Aal, Who } from "../types.js";
import { joinSandbox, ownUserAgent } from "./contexts.js";
import {
  defaultStorageKey,
  storeSession,
  type SessionPlace,
} from "./session.js";

export { expect } from "@playwright/test";
export { appServer, emulatorServer } from "./server.js";

/** How to sign in. The defaults come from the options of the same names. */
export interface SignInOptions extends Partial<SessionPlace> {
  aal?: Aal;
  /** By default, the test's own. */
  context?: BrowserContext;
}

interface TestOptions {
  /** The snapshot that sandboxes copy, or `"@main"`. By default, the seeded state. */
  sandboxFrom: string | undefined;
  /** Where the app keeps its session. */
  sessionPlace: Partial<SessionPlace>;
}

interface WorkerOptions {
  /** Starts an emulator for each worker, instead of using a running one. */
  emulatorLaunch: LaunchOptions | undefined;
}

/** What may go in `use`. */
export type EmulatorOptions = TestOptions & WorkerOptions;

/** What each test gets. */
export interface EmulatorTestFixtures extends TestOptions {
  /** This test's own backend. All its pages and requests reach it. */
  sandbox: Sandbox;
  /** Signs in a user, or a new one. Call it before opening the app. */
  signIn: (who?: Who, options?: SignInOptions) => Promise<Session>;
}

/** What the tests of one worker share. */
export interface EmulatorWorkerFixtures extends WorkerOptions {
  emulator: Emulator;
  browserUserAgent: string;
}

const fixtures: Fixtures<
  EmulatorTestFixtures,
  EmulatorWorkerFixtures,
  PlaywrightTestArgs & PlaywrightTestOptions,
  PlaywrightWorkerArgs
> = {
  emulatorLaunch: [undefined, { option: true, scope: "worker" }],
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

  baseURL: async ({ baseURL, emulator }, use) =>
    use(baseURL ?? emulator.status.site_url),

  sandbox: [
    async (
      {
        emulator,
        sandboxFrom,
        browser,
        playwright,
        userAgent,
        browserUserAgent,
      },
      use,
      testInfo,
    ) => {
      const { sandbox, close } = await openTestSandbox(emulator, sandboxFrom);
      const agent = userAgent ?? browserUserAgent;
      const leave = joinSandbox(sandbox, browser, playwright.request, agent);
      setRunning(sandbox.id);
      await use(sandbox);
      setRunning(null);
      leave();
      if (testInfo.status !== "passed" && testInfo.status !== "skipped")
        await attachRequests(sandbox, testInfo);
      const description = await close();
      if (description)
        testInfo.annotations.push({ type: "main database", description });
    },
    { auto: true },
  ],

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
export const test = base.extend<EmulatorTestFixtures, EmulatorWorkerFixtures>(
  fixtures,
);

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
