import type { ReactNode } from "react";
import { Problem } from "../../components/Problem";
import { formatTime } from "../../lib/format";
import { useChange, useRead } from "../../lib/queries";
import { Panel, PanelForm } from "./Panel";

const STEPS = { minute: 60, hour: 3600, day: 86_400 };

type Move = { advance_seconds: number } | { set: Date };

export function ClockPanel(): ReactNode {
  const clock = useRead(
    ["clock"],
    (backend) => backend.control<{ now: string }>("GET", "/clock"),
    { live: true },
  );
  const move = useChange((backend, move: Move) =>
    backend.control("POST", "/clock", move),
  );
  return (
    <Panel
      title="Clock"
      about="Tokens, codes, signed URLs, cron jobs and now() follow it."
    >
      <time className="code" dateTime={clock.data?.now}>
        {clock.data && formatTime(clock.data.now)}
      </time>
      <PanelForm
        onSubmit={(field) => move.mutate({ set: new Date(field("time")) })}
      >
        {Object.entries(STEPS).map(([name, seconds]) => (
          <button
            key={name}
            type="button"
            onClick={() => move.mutate({ advance_seconds: seconds })}
          >
            +1 {name}
          </button>
        ))}
        <button type="button" onClick={() => move.mutate({ set: new Date() })}>
          Back to real time
        </button>
        <input
          className="push"
          type="datetime-local"
          name="time"
          aria-label="New time"
          required
        />
        <button>Set</button>
      </PanelForm>
      <Problem error={clock.error ?? move.error} />
    </Panel>
  );
}
