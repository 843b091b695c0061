import type { ReactNode } from "react";
import { ApiError } from "../lib/backend";

export function Problem({ error }: { error: Error | null }): ReactNode {
  if (!error) return null;
  const api = error instanceof ApiError ? error : undefined;
  return (
    <div className="problem" role="alert">
      <strong>{error.message}</strong> {api?.code && <code>{api.code}</code>}
      {api?.explanations.map((line) => (
        <p key={line}>{line}</p>
      ))}
    </div>
  );
}

/** The server's account of an answer, such as the policies that hid some rows. */
export function Notes({ notes }: { notes: string[] }): ReactNode {
  return notes.map((note, index) => (
    <p className="note" key={index}>
      {note}
    </p>
  ));
}
