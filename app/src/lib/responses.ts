/** Turns supabase-js results into values, or into errors worded for the user. */
import {
  isAuthRetryableFetchError,
  isAuthWeakPasswordError,
} from "@supabase/supabase-js";
import type { Tables, Database } from "./database.types";

type Failure = { message: string; code?: string };
type Result = { error: Failure | null };
type Rows<Row> = Result & { data: Row[] | null };

const messagesByCode: Record<string, string> = {
  "23505": "That already exists.",
  "40P01": "Someone else was saving at the same moment. Please try again.",
  "42501": "Your account is not allowed to do that.",
  ERROR_AUTHENTICATOR_PREVIOUSLY_REGISTERED:
    "This device already has a passkey for your account.",
  // Browsers do not say whether the prompt was closed, timed out or found nothing.
  ERROR_PASSTHROUGH_SEE_CAUSE_PROPERTY:
    "No passkey was used. Please try again.",
  otp_disabled: "No account uses that email or phone number.",
  PGRST116: "That record was not found. It may have been deleted.",
  webauthn_verification_failed:
    "That passkey was not accepted. It may have been removed from the account.",
};

const weaknesses: Record<string, string> = {
  length: "it is too short",
  characters: "it needs more kinds of characters",
  pwned: "it has appeared in a data breach",
};

function describe(error: Failure): string {
  if (isAuthWeakPasswordError(error)) {
    const reasons = error.reasons.map((reason) => weaknesses[reason] ?? reason);
    return `Choose a stronger password: ${reasons.join(" and ")}. ${error.message}`;
  }
  if (
    isAuthRetryableFetchError(error) ||
    /failed to fetch|networkerror|load failed/i.test(error.message)
  ) {
    return "The server cannot be reached just now. Please try again.";
  }
  if (/jwt (has )?expired|token is expired/i.test(error.message)) {
    return "Your session has expired. Reload the page or sign in again.";
  }
  return (
    messagesByCode[error.code ?? ""] ??
    (error.message || "Something went wrong. Please try again.")
  );
}

/** Throws if the call failed. */
export function check({ error }: Result): void {
  if (error) throw new Error(describe(error), { cause: error });
}

/** For an insert with a key that its form chose: a duplicate means that an earlier try was saved. */
export function checkInserted(result: Result): void {
  if (result.error?.code !== "23505") check(result);
}

/** Whether the database answered no, as opposed to a failure that leaves the outcome unknown. */
export function wasRefused(error: unknown): boolean {
  const cause =
    error instanceof Error ? (error.cause as Failure | undefined) : undefined;
  return /^(22|23|42|P0)\w{3}$/.test(cause?.code ?? "");
}

/** The data of a call that succeeded. */
export function unwrap<R extends Result & { data: unknown }>(
  result: R,
): Extract<R, { error: null }>["data"] {
  check(result);
  return result.data;
}

/** One page of a counted query, from page 1. A page past the end has no rows, and no known total. */
export async function fetchPage<Row>(
  query: {
    range: (
      from: number,
      to: number,
    ) => PromiseLike<Rows<Row> & { count: number | null }>;
  },
  page: number,
  size: number,
): Promise<{ rows: Row[]; total: number }> {
  const result = await query.range((page - 1) * size, page * size - 1);
  if (result.error?.code !== "PGRST103") check(result);
  return { rows: result.data ?? [], total: result.count ?? 0 };
}

const PAGE_SIZE = 1000;

/**
 * Every row of a query, past the API's cap of 1,000 rows a request. The query
 * must be in a total order, or rows may repeat between pages.
 */
export async function fetchAll<Row>(
  page: (from: number, to: number) => PromiseLike<Rows<Row>>,
): Promise<Row[]> {
  const rows: Row[] = [];
  for (;;) {
    const result = await page(rows.length, rows.length + PAGE_SIZE - 1);
    check(result);
    const batch = result.data ?? [];
    rows.push(...batch);
    if (batch.length < PAGE_SIZE) return rows;
  }
}

type ViewName = keyof Database["public"]["Views"];

/** Generated types call every column of a view nullable. This names the ones that are. */
export type ViewRow<
  Name extends ViewName,
  Nullable extends keyof Tables<Name> = never,
> = {
  [Column in keyof Tables<Name>]: Column extends Nullable
    ? Tables<Name>[Column]
    : NonNullable<Tables<Name>[Column]>;
};
