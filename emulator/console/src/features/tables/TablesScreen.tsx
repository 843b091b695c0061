import { useState, type ReactNode } from "react";
import { ActorPicker, useActor } from "../../components/ActorPicker";
import { Loaded } from "../../components/Loaded";
import { ListItem, Screen, Search } from "../../components/Screen";
import { linkTo, useAddress } from "../../lib/address";
import { useRead } from "../../lib/queries";
import { listRelations, type Relation } from "./api";
import { TableView } from "./TableView";

const fullName = ({ schema, name }: Relation): string => `${schema}.${name}`;

export function TablesScreen(): ReactNode {
  const relations = useRead(["relations"], listRelations);
  const [search, setSearch] = useState("");
  const actor = useActor();
  const chosen = useAddress().get("table");
  const all = relations.data ?? [];
  const current =
    all.find((relation) => fullName(relation) === chosen) ?? all[0];
  const shown = all.filter((relation) =>
    fullName(relation).toLowerCase().includes(search.toLowerCase()),
  );
  const list = (
    <>
      <Search label="Find a table" value={search} onChange={setSearch} />
      {shown.map((relation, index) => (
        <div key={relation.oid}>
          {relation.schema !== shown[index - 1]?.schema && (
            <h2>{relation.schema}</h2>
          )}
          <ListItem
            href={linkTo({ table: fullName(relation) })}
            current={relation === current}
            title={relation.name}
          />
        </div>
      ))}
    </>
  );
  return (
    <Screen title="Tables" tools={<ActorPicker label="View as" />} list={list}>
      <Loaded query={relations} empty="There are no tables.">
        {() =>
          current && (
            <TableView
              key={`${current.oid} ${actor.as}`}
              relation={current}
              actor={actor}
            />
          )
        }
      </Loaded>
    </Screen>
  );
}
