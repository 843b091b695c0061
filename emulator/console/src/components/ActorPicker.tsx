import type { ReactNode } from "react";
import { goTo, useAddress } from "../lib/address";
import type { Actor } from "../lib/backend";
import { useRead } from "../lib/queries";

const ROLES = ["postgres", "service_role", "anon"];

// The chosen user is listed however many others there are.
const USERS = `
  select id, coalesce(email, phone, id::text) as name from auth.users
  order by id::text = $1 desc, 2 limit 200`;

export function useActor(): Actor {
  return useAddress().get("as") ?? "postgres";
}

export function ActorPicker({ label }: { label: string }): ReactNode {
  const actor = useActor();
  const users = useRead(["actors", actor], (backend) =>
    backend.rows<{ id: string; name: string }>(USERS, [actor]),
  );
  // A user of another sandbox stays chosen, so that the picker never names someone else.
  const isListed =
    ROLES.includes(actor) || users.data?.some(({ id }) => id === actor);
  return (
    <label className="inline">
      {label}
      <select
        value={actor}
        onChange={(event) => goTo({ as: event.target.value })}
      >
        {!isListed && <option>{actor}</option>}
        <optgroup label="Roles">
          {ROLES.map((role) => (
            <option key={role}>{role}</option>
          ))}
        </optgroup>
        <optgroup label="Users">
          {users.data?.map(({ id, name }) => (
            <option key={id} value={id}>
              {name}
            </option>
          ))}
        </optgroup>
      </select>
    </label>
  );
}
