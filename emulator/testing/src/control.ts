import { within } from "./routing/current.js";
import type { Status } from "./types.js";

/** Where the emulator listens unless it is told otherwise. */
const DEFAULT_URL = "http://127.0.0.1:54321";

/** A refusal by the emulator. For SQL, `code` is the SQLSTATE. */
export class EmulatorError extends Error {
  override name = "EmulatorError";

  constructor(
    message: string,
    readonly status: number,
    readonly code?: string,
  ) {
    super(message);
  }
}

/** Calls a route with the service key, and throws unless it succeeds. */
export async function request<Answer>(
  method: string,
  url: string,
  key: string,
  body?: unknown,
): Promise<Answer> {
  const response = await fetchUnrouted(url, {
    method,
    headers: {
      apikey: key,
      authorization: `Bearer ${key}`,
      "content-type": "application/json",
    },
    body: body === undefined ? undefined : JSON.stringify(body),
  });
  const text = await response.text();
  const isJson = response.headers.get("content-type")?.includes("json");
  if (response.ok)
    return (isJson ? JSON.parse(text) : text || undefined) as Answer;
  const refusal: Record<string, string | undefined> = isJson
    ? JSON.parse(text)
    : {};
  throw new EmulatorError(
    refusal.message ?? refusal.msg ?? `${method} ${url}: ${text}`,
    response.status,
    refusal.error_code ?? refusal.code,
  );
}

/** `fetch` that reaches the backend that its URL names, whichever test is running. */
export const fetchUnrouted: typeof fetch = (input, init) =>
  within(null, () => fetch(input, init));

/** Asks a server that is already running on this machine for its URLs and keys. */
export async function fetchStatus(
  url: string = process.env.EMULATOR_URL ?? DEFAULT_URL,
): Promise<Status> {
  try {
    const statusUrl = new URL("/_emulator/status.json", url).href;
    return await request<Status>("GET", statusUrl, "");
  } catch (cause) {
    throw new Error(
      `No emulator answers at ${url}. Start one with \`emulator serve\`.`,
      { cause },
    );
  }
}
