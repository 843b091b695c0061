import type { Sandbox } from "supabase-emulator";
import { testOn } from "../harness/index.js";

export const test = testOn(new URL("project", import.meta.url));

export interface Answer<Data> {
  data?: Data;
  errors?: { message: string }[];
}

interface Options {
  variables?: unknown;
  operationName?: string;
  /** The service role's key, unless given. */
  token?: string;
}

type Api = Pick<Sandbox, "apiUrl" | "anonKey" | "serviceRoleKey">;

/** Sends a document to `/graphql/v1`. */
export async function ask<Data = Record<string, unknown>>(
  api: Api,
  query: string,
  { token = api.serviceRoleKey, ...rest }: Options = {},
): Promise<Answer<Data>> {
  const response = await fetch(`${api.apiUrl}/graphql/v1`, {
    method: "POST",
    headers: {
      apikey: api.anonKey,
      authorization: `Bearer ${token}`,
      "content-type": "application/json",
    },
    body: JSON.stringify({ query, ...rest }),
  });
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as Answer<Data>;
}

/** A connection with these nodes. */
export const edges = (...nodes: object[]) => ({
  edges: nodes.map((node) => ({ node })),
});

/** A cursor or a node's ID. */
export const token = (json: string) => Buffer.from(json).toString("base64");

/** The answer to a request that was undone. */
export const failed = (message: unknown) => ({
  data: null,
  errors: [{ message }],
});
