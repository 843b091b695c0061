import { useState, type KeyboardEvent, type ReactNode } from "react";
import { ActorPicker, useActor } from "../../components/ActorPicker";
import { PAGE_SIZE, Pager } from "../../components/Pager";
import { Notes, Problem } from "../../components/Problem";
import { Screen } from "../../components/Screen";
import { ResultTable } from "../../components/Table";
import type { SqlResult } from "../../lib/backend";
import { counted } from "../../lib/format";
import { useChange } from "../../lib/queries";

const DRAFT = "emulator-console-sql";
const COUNTED_COMMANDS = ["SELECT", "INSERT", "UPDATE", "DELETE", "MERGE"];

export function SqlScreen(): ReactNode {
  const [text, setText] = useState(() => localStorage.getItem(DRAFT) ?? "");
  const actor = useActor();
  const run = useChange((backend, query: string) =>
    backend.sql(query, [], actor),
  );
  const edit = (text: string): void => {
    localStorage.setItem(DRAFT, text);
    setText(text);
  };
  const runOnShortcut = (event: KeyboardEvent<HTMLTextAreaElement>): void => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    const { selectionStart, selectionEnd } = event.currentTarget;
    run.mutate(text.slice(selectionStart, selectionEnd) || text);
  };
  return (
    <Screen title="SQL" tools={<ActorPicker label="Run as" />}>
      <textarea
        className="editor"
        aria-label="SQL"
        placeholder="select * from auth.users;"
        spellCheck={false}
        value={text}
        onChange={(event) => edit(event.target.value)}
        onKeyDown={runOnShortcut}
      />
      <div className="toolbar">
        <button
          className="primary"
          disabled={run.isPending || !text.trim()}
          onClick={() => run.mutate(text)}
        >
          Run
        </button>
        <span className="muted">
          Ctrl+Enter runs the selection, or else everything.
        </span>
      </div>
      <Problem error={run.error} />
      {run.data && <Answer key={run.submittedAt} result={run.data} />}
    </Screen>
  );
}

function Answer({ result }: { result: SqlResult }): ReactNode {
  const [page, setPage] = useState(0);
  const { command, count, rows } = result;
  return (
    <>
      <p role="status">
        {COUNTED_COMMANDS.includes(command)
          ? `${command}: ${counted(count, "row")}`
          : command}
      </p>
      {result.notices.length > 0 && (
        <pre aria-label="Notices" className="notices">
          {result.notices.join("\n")}
        </pre>
      )}
      <Notes notes={result.notes} />
      {result.columns.length > 0 && (
        <ResultTable
          result={{
            ...result,
            rows: rows.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE),
          }}
        />
      )}
      {rows.length > PAGE_SIZE && (
        <Pager page={page} total={rows.length} onChange={setPage} />
      )}
    </>
  );
}
