import { Wrench } from "lucide-react";
import { useState } from "react";
import type { Tenancy } from "@/api/tenancies";
import { propertyOptions, type Property } from "@/api/properties";
import type { MaintenanceRequest } from "@/api/requests";
import { Badge } from "@/components/ui/badge";
import { Empty } from "@/components/ui/empty";
import { FilterBar, SearchBox } from "@/components/ui/filters";
import { keysOf, requestStatuses } from "@/config/labels";
import { matches } from "@/lib/wording";
import { RaiseRequest } from "./raise-request";
import { RequestCard } from "./request-card";

type Props = {
  requests: MaintenanceRequest[];
  properties: Property[];
  tenancies: Tenancy[];
};

/** A tenant knows a property only through a lease. */
function placeNames(
  properties: Property[],
  tenancies: Tenancy[],
): Record<string, string> {
  return {
    ...propertyOptions(properties),
    ...Object.fromEntries(
      tenancies.map((tenancy) => [tenancy.property_id, tenancy.property_name]),
    ),
  };
}

export function RequestBoard({ requests, properties, tenancies }: Props) {
  const [search, setSearch] = useState("");
  const names = placeNames(properties, tenancies);
  const places = placeNames(
    properties,
    tenancies.filter(({ status }) => status !== "ended"),
  );
  const canRaise = Object.keys(places).length > 0;
  const shown = requests.filter((request) =>
    matches(search, [request.title, names[request.property_id]]),
  );

  return (
    <>
      <FilterBar>
        <SearchBox
          label="Search requests"
          value={search}
          onChange={setSearch}
        />
        {canRaise && <RaiseRequest places={places} />}
      </FilterBar>
      {shown.length === 0 ? (
        <Empty icon={Wrench} title="No requests">
          {!canRaise && "A request needs a property or a running lease."}
        </Empty>
      ) : (
        <div className="grid grid-cols-1 gap-4 md:grid-cols-3">
          {keysOf(requestStatuses).map((status) => {
            const here = shown.filter((request) => request.status === status);
            return (
              <section
                key={status}
                aria-label={requestStatuses[status]}
                className="space-y-3"
              >
                <h2 className="flex items-center gap-2 text-sm font-semibold">
                  {requestStatuses[status]}
                  <Badge>{here.length}</Badge>
                </h2>
                <ul className="space-y-3">
                  {here.map((request) => (
                    <RequestCard
                      key={request.id}
                      request={request}
                      place={names[request.property_id]}
                    />
                  ))}
                </ul>
              </section>
            );
          })}
        </div>
      )}
    </>
  );
}
