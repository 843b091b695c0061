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
  const address = useAddress();
  const as = address.get("as") ?? "postgres";
  const isSecond = address.get("aal") === "aal2" && !ROLES.includes(as);
  return isSecond ? { as, aal: "aal2" } : { as };
}

export function ActorPicker({ label }: { label: string }): ReactNode {
  const { as: actor, aal } = useActor();
  const users = useRead(["actors", actor], (backend) =>
    backend.rows<{ id: string; name: string }>(USERS, [actor]),
  );
  // A user of another sandbox stays chosen, so that the picker never names someone else.
  const isListed =
    ROLES.includes(actor) || users.data?.some(({ id }) => id === actor);
  return (
    <>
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
      {!ROLES.includes(actor) && (
        <label className="inline">
          <input
            type="checkbox"
            checked={aal === "aal2"}
            onChange={(event) =>
              goTo({ aal: event.target.checked ? "aal2" : "" })
            }
          />
          Second factor passed (aal2)
        </label>
      )}
    </>
  );
}
