import { ApiError, type Backend } from "../../lib/backend";

export const ROLES = {
  visitor: "A visitor",
  other_user: "Another user",
  owner: "The row's owner",
} as const;

export const ACTIONS = {
  select: "read",
  insert: "add",
  update: "change",
  delete: "delete",
} as const;

export type Role = keyof typeof ROLES;
export type Action = keyof typeof ACTIONS;
export type Access = "allowed" | "refused" | "untried";

/** What each role could do with one user's row or file. */
export type GridRow = { object: string } & Record<
  Role,
  Partial<Record<Action, Access>>
>;

export interface Finding {
  id: string;
  severity: "hole" | "public";
  object: string;
  role: "anon" | "authenticated";
  action: string;
  message: string;
  call: string;
  file: string | null;
  line: number | null;
  fix: string | null;
  accepted: boolean;
}

export interface Audit {
  findings: Finding[];
  untried: { object: string; reason: string }[];
  grid: GridRow[];
  notes: string[];
}

export interface PolicyUse {
  table: string;
  name: string;
  command: string;
  allowed: number;
  refused: number;
  never: string[];
}

export interface Coverage {
  policies: PolicyUse[];
  functions: { calls: number }[];
  triggers: { calls: number }[];
}

export function isOpenHole({ severity, accepted }: Finding): boolean {
  return severity === "hole" && !accepted;
}

/** The policies of a table, or those that all buckets share. */
export function policiesOf(
  { policies }: Coverage,
  object: string,
): PolicyUse[] {
  const table = object.startsWith("bucket:") ? "storage.objects" : object;
  return policies.filter((policy) => policy.table === table);
}

export function runAudit(backend: Backend): Promise<Audit> {
  return backend.control("POST", "/audit");
}

/** `null` while nothing is counted. */
export async function readCoverage(backend: Backend): Promise<Coverage | null> {
  try {
    return await backend.control("GET", "/coverage");
  } catch (error) {
    if (error instanceof ApiError && error.status === 409) return null;
    throw error;
  }
}
