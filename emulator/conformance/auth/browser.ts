// What a browser does between the client's calls: follow links, and submit
// the account chooser.
import type { Sandbox } from "supabase-emulator";

/** Requests a URL and gives where it redirects to. */
export async function redirectOf(
  url: string,
  init: RequestInit = {},
): Promise<URL> {
  const response = await fetch(url, { ...init, redirect: "manual" });
  const location = response.headers.get("location");
  if (!location) throw new Error(`${response.status} ${await response.text()}`);
  return new URL(location);
}

/** The parameters in a URL's fragment. */
export function fragment(url: URL): Record<string, string> {
  return Object.fromEntries(new URLSearchParams(url.hash.slice(1)));
}

/** Follows the link in the next mail to an address. */
export async function followMail(sandbox: Sandbox, to: string): Promise<URL> {
  return redirectOf(await sandbox.waitForLink(to));
}

/** Submits the chooser at `url`, or behind it, and gives the app's URL. */
export async function choose(
  url: string,
  form: Record<string, string>,
): Promise<URL> {
  const page = url.includes("/provider/") ? url : (await redirectOf(url)).href;
  const body = new URLSearchParams(form);
  return redirectOf((await redirectOf(page, { method: "POST", body })).href);
}
