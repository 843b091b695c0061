import type { APIRequest, Browser, BrowserContext } from "@playwright/test";
import type { Sandbox } from "../sandbox.js";

/** The longest jump that a page's timers take in one step. */
const LONGEST_JUMP_MS = 2 ** 31 - 1;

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
  const contexts = new Set<BrowserContext>();
  let clockMoved = false;
  sandbox.onClockMoved(async (now, skipped) => {
    clockMoved = true;
    await Promise.all([...contexts].map((one) => moveClock(one, now, skipped)));
  });

  const newBrowserContext = browser.newContext;
  const newRequestContext = request.newContext;
  browser.newContext = async (options) => {
    const context = await newBrowserContext.call(browser, tagged(options));
    contexts.add(context.on("close", () => contexts.delete(context)));
    if (clockMoved) await moveClock(context, await sandbox.now(), 0);
    return context;
  };
  request.newContext = (options) =>
    newRequestContext.call(request, tagged(options));
  return () => {
    browser.newContext = newBrowserContext;
    request.newContext = newRequestContext;
  };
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
