// The project that these tests share, and plain HTTP for what supabase-js hides.
import type { Sandbox } from "supabase-emulator";
import { testOn } from "../harness/index.js";

export const project = new URL("./project", import.meta.url);
export const test = testOn(project);

export interface Answer {
  status: number;
  headers: Record<string, string>;
  text: string;
  body: unknown;
}

/** Sends `"PATCH books?id=eq.1"` as `anon`. A body that is not text goes as JSON. */
export async function send(
  sandbox: Sandbox,
  request: string,
  headers: Record<string, string> = {},
  body?: unknown,
): Promise<Answer> {
  const [, method = "GET", path] = /^(?:([A-Z]+) )?(.*)$/s.exec(request) ?? [];
  const response = await fetch(`${sandbox.apiUrl}/rest/v1/${path}`, {
    method,
    headers: { "content-type": "application/json", ...headers },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
  const text = await response.text();
  const isJson = text && response.headers.get("content-type")?.includes("json");
  return {
    status: response.status,
    headers: Object.fromEntries(response.headers),
    text,
    body: isJson ? JSON.parse(text) : undefined,
  };
}

/** Changes a setting as a project's migration would. */
export async function configure(
  sandbox: Sandbox,
  name: string,
  value: string,
): Promise<void> {
  await sandbox.sql(`alter role authenticator set pgrst.${name} = '${value}'`);
}

export const REPRESENTATION = { prefer: "return=representation" };
export const SINGLE = { accept: "application/vnd.pgrst.object+json" };
