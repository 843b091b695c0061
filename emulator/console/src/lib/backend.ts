import { createContext, useContext } from "react";

/** Who SQL runs as. */
export interface Actor {
  /** A role's name, or a user's id. */
  as: string;
  aal?: "aal2";
}

export type Cell = string | null;

/** The last statement's result, with each cell as Postgres prints it. */
export interface SqlResult {
  columns: string[];
  types: string[];
  rows: Cell[][];
  count: number;
  command: string;
  notes: string[];
  /** What `RAISE NOTICE` and the like said. */
  notices: string[];
}

interface ErrorBody {
  message?: string;
  msg?: string;
  code?: string;
  detail?: string | null;
  hint?: string | null;
  context?: string | null;
  notes?: string[];
  notices?: string[];
}

/** A refusal, with whatever else the server said about it. */
export class ApiError extends Error {
  readonly code: string | undefined;
  readonly explanations: string[];

  constructor(
    readonly status: number,
    body: ErrorBody,
  ) {
    super(body.message ?? body.msg ?? `The server answered ${status}.`);
    this.code = body.code;
    const lines = [
      body.detail,
      body.hint,
      body.context,
      body.notices,
      body.notes,
    ].flat();
    this.explanations = lines.filter((line) => typeof line === "string");
  }
}

/** The main database, or one sandbox. */
export class Backend {
  readonly url: string;

  constructor(
    readonly serviceKey: string,
    sandbox: string,
  ) {
    this.url = sandbox ? `/sandbox/${encodeURIComponent(sandbox)}` : "";
  }

  /** Calls any route as the service role. */
  async fetch(method: string, path: string, body?: unknown): Promise<Response> {
    const isFile = body instanceof Blob;
    const response = await fetch(this.url + path, {
      method,
      headers: {
        apikey: this.serviceKey,
        authorization: `Bearer ${this.serviceKey}`,
        "content-type": isFile
          ? body.type || "application/octet-stream"
          : "application/json",
      },
      body: isFile ? body : JSON.stringify(body),
    });
    if (response.ok) return response;
    const problem = (await response.json().catch(() => ({}))) as ErrorBody;
    throw new ApiError(response.status, problem);
  }

  async control<T>(method: string, path: string, body?: unknown): Promise<T> {
    const response = await this.fetch(method, `/_emulator/v1${path}`, body);
    return (await response.json()) as T;
  }

  sql(query: string, params: Cell[] = [], actor?: Actor): Promise<SqlResult> {
    return this.control("POST", "/sql", {
      query,
      params,
      ...actor,
      text: true,
    });
  }

  /** Runs a query as `postgres`, and gives its rows as objects of JSON values. */
  async rows<Row>(query: string, params: Cell[] = []): Promise<Row[]> {
    const { columns, rows } = await this.control<{
      columns: string[];
      rows: unknown[][];
    }>("POST", "/sql", { query, params });
    return rows.map(
      (row) =>
        Object.fromEntries(columns.map((name, at) => [name, row[at]])) as Row,
    );
  }
}

export const BackendContext = createContext(new Backend("", ""));

export function useBackend(): Backend {
  return useContext(BackendContext);
}
