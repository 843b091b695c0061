import { REALTIME_SUBSCRIBE_STATES } from "@supabase/supabase-js";
import { useEffect, useState } from "react";
import { refreshQueries } from "@/lib/query-client";
import { supabase } from "@/lib/supabase";

export type Connection = "connecting" | "live" | "interrupted";

/** A burst of changes, as from an import, costs one refresh. */
const SETTLE_MS = 150;

let channelsOpened = 0;

/** Refreshes what is on screen whenever a row that the user may see changes. */
export function useLiveUpdates(): Connection {
  const [connection, setConnection] = useState<Connection>("connecting");

  useEffect(() => {
    let timer: number | undefined;
    let mounted = true;
    let missedChanges = false;
    const refreshSoon = () => {
      window.clearTimeout(timer);
      timer = window.setTimeout(() => void refreshQueries(), SETTLE_MS);
    };

    // A name of its own, because the last mount's channel may still be leaving.
    const channel = supabase
      .channel(`workspace-${String(++channelsOpened)}`)
      .on("postgres_changes", { event: "*", schema: "public" }, refreshSoon)
      .subscribe((status) => {
        if (!mounted) return;
        const live = status === REALTIME_SUBSCRIBE_STATES.SUBSCRIBED;
        if (live && missedChanges) refreshSoon();
        missedChanges = !live;
        setConnection(live ? "live" : "interrupted");
      });

    return () => {
      mounted = false;
      window.clearTimeout(timer);
      void supabase.removeChannel(channel);
    };
  }, []);

  return connection;
}
