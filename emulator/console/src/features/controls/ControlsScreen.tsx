import type { ReactNode } from "react";
import { Screen } from "../../components/Screen";
import { ClockPanel } from "./ClockPanel";
import { FaultsPanel } from "./FaultsPanel";
import { SnapshotsPanel } from "./SnapshotsPanel";

export function ControlsScreen(): ReactNode {
  return (
    <Screen title="Controls">
      <ClockPanel />
      <FaultsPanel />
      <SnapshotsPanel />
    </Screen>
  );
}
