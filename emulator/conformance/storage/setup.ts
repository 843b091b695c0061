import type { Sandbox } from "supabase-emulator";
import { testOn, type ProjectTest } from "../harness/index.js";

export const ASHA = "asha@example.com";
export const RAVI = "ravi@example.com";
/** A key in Asha's folder. */
export const DEED = `${ASHA}/deed.txt`;
export const POLICY_REFUSAL = "new row violates row-level security policy";

/** A `test` on the project beside this file. */
export function storageTest(): ProjectTest {
  return testOn(new URL("./project", import.meta.url));
}

/** The `homes` bucket as a user sees it. */
export async function homes(sandbox: Sandbox, email: string) {
  return (await sandbox.as(email)).storage.from("homes");
}

/** An object's content, read with the service key. */
export async function stored(sandbox: Sandbox, key: string, bucket = "homes") {
  return (
    await sandbox.admin().storage.from(bucket).download(key)
  ).data?.text();
}

/** Requests a path below `/storage/v1` with the service key. */
export function request(
  sandbox: Sandbox,
  path: string,
  init: RequestInit = {},
): Promise<Response> {
  const headers = {
    authorization: `Bearer ${sandbox.serviceRoleKey}`,
    ...init.headers,
  };
  return fetch(`${sandbox.apiUrl}/storage/v1${path}`, { ...init, headers });
}
