// Auth's routes without a client, for requests that no client would make.
import type { Sandbox } from "supabase-emulator";

export const EMAIL = "asha@example.com";
export const PHONE = "919876543210";
export const PASSWORD = "correct-Horse-7";
export const asha = { email: EMAIL, password: PASSWORD };

/** Turns on sign-in by phone, which needs some provider to be enabled. */
export const SMS_PROVIDER = "[auth.sms.twilio]\nenabled = true\n";

/** Calls a route such as `"POST /signup"`. A string is sent as it is. */
export async function call(
  sandbox: Sandbox,
  route: string,
  body?: unknown,
  token: string = sandbox.anonKey,
) {
  const [method, path] = route.split(" ");
  const response = await fetch(`${sandbox.apiUrl}/auth/v1${path}`, {
    method,
    headers: {
      authorization: `Bearer ${token}`,
      "x-supabase-api-version": "2024-01-01",
    },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
  const text = await response.text();
  return { status: response.status, ...(text ? JSON.parse(text) : {}) };
}

/** The payload of a JWT. */
export function claimsOf(token: string | undefined) {
  return JSON.parse(Buffer.from(token!.split(".")[1]!, "base64url").toString());
}

/** Everything that the request log has explained so far. */
export async function notes(sandbox: Sandbox): Promise<string> {
  return (await sandbox.requests()).flatMap(({ notes }) => notes).join("\n");
}
