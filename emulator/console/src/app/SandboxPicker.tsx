import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { goTo } from "../lib/address";
import { Backend } from "../lib/backend";

export function SandboxPicker({
  serviceKey,
  sandbox,
}: {
  serviceKey: string;
  sandbox: string;
}): ReactNode {
  const { data } = useQuery({
    queryKey: ["sandboxes"],
    queryFn: () =>
      new Backend(serviceKey, "").control<{ id: string }[]>(
        "GET",
        "/sandboxes",
      ),
    refetchInterval: 3000,
  });
  // One that has been deleted stays chosen, so that the main database is never shown in its place.
  const ids = new Set([...(data ?? []).map(({ id }) => id), sandbox]);
  ids.delete("");
  return (
    <label className="field">
      Database
      <select
        value={sandbox}
        onChange={(event) => goTo({ sandbox: event.target.value })}
      >
        <option value="">Main</option>
        {[...ids].map((id) => (
          <option key={id} value={id}>
            Sandbox {id}
          </option>
        ))}
      </select>
    </label>
  );
}
