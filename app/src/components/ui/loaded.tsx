import type { ReactNode } from "react";
import { refreshQueries } from "@/lib/query-client";
import { Button } from "./button";
import { Notice } from "./notice";
import { Spinner } from "./spinner";

type Query = { data: unknown; error: Error | null };
type DataOf<Queries extends Record<string, Query>> = {
  [Name in keyof Queries]: Exclude<Queries[Name]["data"], undefined>;
};

/**
 * Shows a spinner or an error until every query has data. A refresh that fails
 * later leaves the content, and any form in it, in place under the error.
 */
export function Loaded<Queries extends Record<string, Query>>({
  queries,
  children,
}: {
  queries: Queries;
  children: (data: DataOf<Queries>) => ReactNode;
}) {
  const entries = Object.entries(queries);
  const error = entries.find(([, query]) => query.error)?.[1].error;
  const ready = entries.every(([, query]) => query.data !== undefined);
  return (
    <>
      {error && (
        <Notice kind="error">
          <p className="mb-3">This could not be loaded. {error.message}</p>
          <Button
            variant="secondary"
            size="small"
            onClick={() => void refreshQueries()}
          >
            Try again
          </Button>
        </Notice>
      )}
      {!error && !ready && <Spinner />}
      {ready &&
        children(
          Object.fromEntries(
            entries.map(([name, query]) => [name, query.data]),
          ) as DataOf<Queries>,
        )}
    </>
  );
}
