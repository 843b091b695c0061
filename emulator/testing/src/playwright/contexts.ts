import type {
  APIRequest,
  APIRequestContext,
  Browser,
  BrowserContext,
} from "@playwright/test";
import type { Sandbox } from "../sandbox.js";

/** The longest jump that a page's timers take in one step. */
const LONGEST_JUMP_MS = 2 ** 31 - 1;

/** The open contexts that have joined a sandbox. */
interface Members {
  browsers: Set<BrowserContext>;
  requests: Set<APIRequestContext>;
  clockMoved: boolean;
}

const members = new WeakMap<Sandbox, Members>();

export function hasOpenContexts(sandbox: Sandbox): boolean {
  const { browsers, requests } = membersOf(sandbox);
  return browsers.size + requests.size > 0;
}

/** The User-Agent that the browser sends when given none. */
export async function ownUserAgent(browser: Browser): Promise<string> {
  const page = await browser.newPage();
  const userAgent = await page.evaluate(() => navigator.userAgent);
  await page.close();
  return userAgent;
}

/**
 * Makes every new browser or request context join a sandbox, until the function
 * that it returns is called. Setting the `userAgent` option would not do: a test
 * that sets its own, as device presets do, would reach the main database.
 */
export function joinSandbox(
  sandbox: Sandbox,
  browser: Browser,
  request: APIRequest,
  userAgent: string,
): () => void {
  const tagged = <Options extends { userAgent?: string }>(
    options?: Options,
  ) => ({
    ...options,
    userAgent: `${options?.userAgent ?? userAgent} ${sandbox.userAgentTag}`,
  });
  const joined = membersOf(sandbox);

  const newBrowserContext = browser.newContext;
  const newRequestContext = request.newContext;
  browser.newContext = async (options) => {
    const context = await newBrowserContext.call(browser, tagged(options));
    joined.browsers.add(context);
    context.on("close", () => joined.browsers.delete(context));
    if (joined.clockMoved) await moveClock(context, await sandbox.now(), 0);
    return context;
  };
  request.newContext = async (options) => {
    const context = await newRequestContext.call(request, tagged(options));
    joined.requests.add(context);
    const dispose = context.dispose;
    context.dispose = (reason) => {
      joined.requests.delete(context);
      return dispose.call(context, reason);
    };
    return context;
  };
  return () => {
    browser.newContext = newBrowserContext;
    request.newContext = newRequestContext;
  };
}

function membersOf(sandbox: Sandbox): Members {
  const known = members.get(sandbox);
  if (known) return known;
  const joined: Members = {
    browsers: new Set(),
    requests: new Set(),
    clockMoved: false,
  };
  members.set(sandbox, joined);
  sandbox.onClockMoved(async (now, skipped) => {
    joined.clockMoved = true;
    await Promise.all(
      [...joined.browsers].map((one) => moveClock(one, now, skipped)),
    );
  });
  return joined;
}

async function moveClock(
  context: BrowserContext,
  now: Date,
  skippedSeconds: number,
): Promise<void> {
  const skippedMs = Math.max(0, Math.round(skippedSeconds * 1000));
  const jump = Math.min(skippedMs, LONGEST_JUMP_MS);
  await context.clock.setSystemTime(now.getTime() - jump);
  if (jump > 0) await context.clock.fastForward(jump);
}
