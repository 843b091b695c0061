import type { BrowserContext } from "@playwright/test";
import type { Session } from "@supabase/supabase-js";

/** `@supabase/ssr` splits a longer value over numbered cookies. */
const COOKIE_LENGTH = 3180;

/** Where an app keeps its session. */
export interface SessionPlace {
  /** `localStorage` for supabase-js, `cookies` for `@supabase/ssr`. */
  storage: "localStorage" | "cookies";
  storageKey: string;
  /** Any URL of the app. */
  appUrl: string;
}

/** The key that supabase-js derives from the URL that it is given. */
export function defaultStorageKey(apiUrl: string): string {
  return `sb-${new URL(apiUrl).hostname.split(".")[0]}-auth-token`;
}

/** Stores a session once, so that signing out in the app lasts. */
export async function storeSession(
  context: BrowserContext,
  session: Session,
  { storage, storageKey, appUrl }: SessionPlace,
): Promise<void> {
  const url = new URL("/", appUrl).href;
  const json = JSON.stringify(session);
  if (storage === "cookies") {
    const value = `base64-${Buffer.from(json).toString("base64url")}`;
    const chunks = value.match(new RegExp(`.{1,${COOKIE_LENGTH}}`, "g")) ?? [];
    for (const { name } of await context.cookies(url)) {
      if (name.replace(/\.\d+$/, "") === storageKey)
        await context.clearCookies({ name });
    }
    await context.addCookies(
      chunks.map((value, index) => ({
        name: chunks.length === 1 ? storageKey : `${storageKey}.${index}`,
        value,
        url,
      })),
    );
    return;
  }
  const page = await context.newPage();
  await page.route(url, (route) =>
    route.fulfill({ contentType: "text/html", body: "" }),
  );
  await page.goto(url);
  await page.evaluate(
    ({ storageKey, json }) => localStorage.setItem(storageKey, json),
    { storageKey, json },
  );
  await page.close();
}
