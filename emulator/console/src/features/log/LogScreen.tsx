import { useState, type ReactNode } from "react";
import { Loaded } from "../../components/Loaded";
import { Notes } from "../../components/Problem";
import { Screen, Search } from "../../components/Screen";
import { Table } from "../../components/Table";
import { useRead } from "../../lib/queries";

const MAX_SHOWN = 300;

interface Entry {
  id: number;
  at: number;
  method: string;
  path: string;
  query: string;
  /** None for a realtime event or a function's output. */
  status: number | null;
  ms: number;
  role: string | null;
  user_id: string | null;
  notes: string[];
}

const hasFailed = ({ status }: Entry): boolean =>
  status === 0 || (status ?? 0) >= 400;

function subject({ path, query }: Entry): string {
  if (!query) return path;
  try {
    return `${path}?${decodeURIComponent(query)}`;
  } catch {
    return `${path}?${query}`;
  }
}

export function LogScreen(): ReactNode {
  const [search, setSearch] = useState("");
  const [problemsOnly, setProblemsOnly] = useState(false);
  const [live, setLive] = useState(true);
  const log = useRead(
    ["log"],
    (backend) => backend.control<Entry[]>("GET", "/requests?events=true"),
    { live },
  );
  const matches = (entry: Entry): boolean =>
    (!problemsOnly || hasFailed(entry) || entry.notes.length > 0) &&
    [
      entry.method,
      subject(entry),
      entry.status,
      entry.role,
      entry.user_id,
      ...entry.notes,
    ]
      .join(" ")
      .toLowerCase()
      .includes(search.toLowerCase());
  const tools = (
    <>
      <Search label="Filter" value={search} onChange={setSearch} />
      <label className="inline">
        <input
          type="checkbox"
          checked={problemsOnly}
          onChange={(event) => setProblemsOnly(event.target.checked)}
        />
        Problems only
      </label>
      <button onClick={() => setLive(!live)}>
        {live ? "Pause" : "Resume"}
      </button>
    </>
  );
  return (
    <Screen title="Log" tools={tools}>
      <Loaded
        query={log}
        empty="Nothing yet. Requests, realtime events and the output of functions appear here as they happen."
      >
        {(entries) => (
          <Table
            headings={[
              "Time",
              "Kind",
              "Request or event",
              "Status",
              "Role",
              "ms",
            ]}
          >
            {entries
              .filter(matches)
              .slice(0, MAX_SHOWN)
              .map((entry) => (
                <Row key={entry.id} entry={entry} />
              ))}
          </Table>
        )}
      </Loaded>
    </Screen>
  );
}

function Row({ entry }: { entry: Entry }): ReactNode {
  const { at, method, status, role, user_id, ms, notes } = entry;
  return (
    <tr>
      <td className="muted">{new Date(at).toLocaleTimeString()}</td>
      <td className="value">{method}</td>
      <td className="wrap">
        <code>{subject(entry)}</code>
        <Notes notes={notes} />
      </td>
      <td>
        {status !== null && (
          <span className={hasFailed(entry) ? "badge bad" : "badge good"}>
            {status || "dropped"}
          </span>
        )}
      </td>
      <td title={user_id ?? undefined}>{role}</td>
      <td className="muted">{status !== null && ms.toFixed(1)}</td>
    </tr>
  );
}
