import { useQuery } from "@tanstack/react-query";
import { useMemo, type ReactNode } from "react";
import { Loaded } from "../components/Loaded";
import { AccessScreen } from "../features/access/AccessScreen";
import { ControlsScreen } from "../features/controls/ControlsScreen";
import { InboxScreen } from "../features/inbox/InboxScreen";
import { LogScreen } from "../features/log/LogScreen";
import { SqlScreen } from "../features/sql/SqlScreen";
import { StorageScreen } from "../features/storage/StorageScreen";
import { TablesScreen } from "../features/tables/TablesScreen";
import { UsersScreen } from "../features/users/UsersScreen";
import { linkTo, useAddress } from "../lib/address";
import { Backend, BackendContext } from "../lib/backend";
import { SandboxPicker } from "./SandboxPicker";

interface Status {
  api_url: string;
  service_role_key: string;
}

const SCREENS = [
  { id: "tables", title: "Tables", Screen: TablesScreen },
  { id: "sql", title: "SQL", Screen: SqlScreen },
  { id: "users", title: "Users", Screen: UsersScreen },
  { id: "access", title: "Access", Screen: AccessScreen },
  { id: "inbox", title: "Inbox", Screen: InboxScreen },
  { id: "storage", title: "Storage", Screen: StorageScreen },
  { id: "log", title: "Log", Screen: LogScreen },
  { id: "controls", title: "Controls", Screen: ControlsScreen },
] as const;

async function readStatus(): Promise<Status> {
  const response = await fetch("/_emulator/status.json");
  if (!response.ok)
    throw new Error(`The emulator answered ${response.status}.`);
  return (await response.json()) as Status;
}

export function App(): ReactNode {
  const status = useQuery({
    queryKey: ["status"],
    queryFn: readStatus,
    staleTime: Infinity,
  });
  return (
    <Loaded query={status}>{(status) => <Shell status={status} />}</Loaded>
  );
}

function Shell({ status }: { status: Status }): ReactNode {
  const address = useAddress();
  const sandbox = address.get("sandbox") ?? "";
  const key = status.service_role_key;
  const backend = useMemo(() => new Backend(key, sandbox), [key, sandbox]);
  const current =
    SCREENS.find(({ id }) => id === address.get("screen")) ?? SCREENS[0];
  return (
    <div className="shell">
      <title>{`${current.title} · Emulator console`}</title>
      <header className="sidebar">
        <strong className="brand">Emulator console</strong>
        <SandboxPicker serviceKey={key} sandbox={sandbox} />
        <nav aria-label="Screens">
          {SCREENS.map(({ id, title }) => (
            <a
              key={id}
              href={linkTo({ screen: id })}
              aria-current={id === current.id ? "page" : undefined}
            >
              {title}
            </a>
          ))}
        </nav>
        <code className="muted">{status.api_url + backend.url}</code>
      </header>
      <BackendContext value={backend}>
        <main key={sandbox}>
          <current.Screen />
        </main>
      </BackendContext>
    </div>
  );
}
