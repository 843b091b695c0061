import { useState, type ReactNode } from "react";
import { Loaded } from "../../components/Loaded";
import { ListItem, Screen, Search } from "../../components/Screen";
import { linkTo, useAddress } from "../../lib/address";
import { useRead } from "../../lib/queries";
import { listUsers, MAX_LISTED } from "./api";
import { UserView } from "./UserView";

export function UsersScreen(): ReactNode {
  const [search, setSearch] = useState("");
  const users = useRead(
    ["users", search],
    (backend) => listUsers(backend, search),
    { live: true },
  );
  const chosen = useAddress().get("user");
  const current =
    users.data?.find(({ id }) => id === chosen) ?? users.data?.[0];
  const list = (
    <>
      <Search label="Find a user" value={search} onChange={setSearch} />
      {users.data?.map((user) => (
        <ListItem
          key={user.id}
          href={linkTo({ user: user.id })}
          current={user === current}
          title={user.name}
        />
      ))}
      {users.data?.length === MAX_LISTED && (
        <p className="muted">
          These are the newest {MAX_LISTED}. Search for others.
        </p>
      )}
    </>
  );
  return (
    <Screen title="Users" list={list}>
      <Loaded
        query={users}
        empty={
          search
            ? "No user matches."
            : "No users yet. Sign up in your app, or list some in users.toml."
        }
      >
        {() => current && <UserView key={current.id} user={current} />}
      </Loaded>
    </Screen>
  );
}
