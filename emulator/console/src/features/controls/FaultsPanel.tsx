import { useState, type ReactNode } from "react";
import { Problem } from "../../components/Problem";
import { Table } from "../../components/Table";
import { useChange, useRead } from "../../lib/queries";
import { Panel, PanelForm } from "./Panel";

interface Fault {
  path: string;
  method?: string | null;
  status?: number | null;
  body?: unknown;
  delay_ms?: number | null;
  drop?: boolean;
  join?: string | null;
  times?: number | null;
}

const EFFECTS = {
  answer: "Answer with",
  delay: "Delay",
  drop: "Drop the connection",
  timeout: "Time out a realtime join",
  mismatch: "Mismatch a realtime join",
};

function effectOf({ status, body, delay_ms, drop, join }: Fault): string {
  const canned =
    body == null ? "" : typeof body === "string" ? body : JSON.stringify(body);
  const parts = [
    delay_ms && `wait ${delay_ms} ms`,
    drop && "drop",
    join && `join ${join}`,
    status,
    canned,
  ];
  return parts.filter(Boolean).join(", ");
}

function parseBody(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text || undefined;
  }
}

export function FaultsPanel(): ReactNode {
  const [effect, setEffect] = useState("answer");
  const faults = useRead(
    ["faults"],
    (backend) => backend.control<Fault[]>("GET", "/faults"),
    { live: true },
  );
  const add = useChange((backend, fault: Fault) =>
    backend.control("POST", "/faults", fault),
  );
  const clear = useChange((backend) => backend.control("DELETE", "/faults"));
  const disconnect = useChange((backend) =>
    backend.control("POST", "/realtime/disconnect"),
  );
  const isJoin = effect === "timeout" || effect === "mismatch";
  const submit = (field: (name: string) => string): void => {
    const number = (name: string): number | undefined =>
      field(name) ? Number(field(name)) : undefined;
    add.mutate({
      path: isJoin ? "/realtime/v1" : field("path"),
      status: number("status"),
      body: parseBody(field("body")),
      delay_ms: number("delay"),
      drop: effect === "drop",
      join: isJoin ? effect : undefined,
      times: number("times"),
    });
  };
  return (
    <Panel
      title="Faults"
      about="Make requests fail, to see how your app copes."
    >
      <PanelForm onSubmit={submit}>
        {!isJoin && (
          <label className="field">
            Path starts with
            <input name="path" defaultValue="/rest/v1/" required />
          </label>
        )}
        <label className="field">
          Effect
          <select
            value={effect}
            onChange={(event) => setEffect(event.target.value)}
          >
            {Object.entries(EFFECTS).map(([value, label]) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        </label>
        {effect === "answer" && (
          <>
            <label className="field">
              Status
              <input
                name="status"
                type="number"
                min={200}
                max={599}
                defaultValue={500}
                required
              />
            </label>
            <label className="field">
              Body
              <input name="body" placeholder="Optional" />
            </label>
          </>
        )}
        {effect === "delay" && (
          <label className="field">
            Milliseconds
            <input
              name="delay"
              type="number"
              min={1}
              defaultValue={2000}
              required
            />
          </label>
        )}
        <label className="field">
          Times
          <input name="times" type="number" min={1} placeholder="Always" />
        </label>
        <button className="primary">Add fault</button>
      </PanelForm>
      <Problem error={add.error ?? clear.error ?? disconnect.error} />
      {faults.data?.[0] && (
        <Table headings={["Requests", "Effect", "Times left"]}>
          {faults.data.map((fault, index) => (
            <tr key={index}>
              <td className="value">
                {fault.method} {fault.path}
              </td>
              <td>{effectOf(fault)}</td>
              <td>{fault.times ?? "until cleared"}</td>
            </tr>
          ))}
        </Table>
      )}
      <div className="toolbar">
        <button disabled={!faults.data?.length} onClick={() => clear.mutate()}>
          Clear faults
        </button>
        <button onClick={() => disconnect.mutate()}>
          Drop realtime sockets
        </button>
      </div>
    </Panel>
  );
}
