import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Problem } from "./Problem";

interface Props<T> {
  query: UseQueryResult<T>;
  /** Shown in place of an empty list. */
  empty?: string;
  children: (data: T) => ReactNode;
}

export function Loaded<T>({ query, empty, children }: Props<T>): ReactNode {
  if (query.error) return <Problem error={query.error} />;
  if (query.data === undefined) return <p className="empty">Loading…</p>;
  if (empty && Array.isArray(query.data) && query.data.length === 0)
    return <p className="empty">{empty}</p>;
  return children(query.data);
}
