import { SearchX } from "lucide-react";
import { useState } from "react";
import type { Property } from "@/api/properties";
import { PropertyCard } from "@/components/property-card";
import { Badge } from "@/components/ui/badge";
import { Empty } from "@/components/ui/empty";
import {
  Choice,
  FilterBar,
  SearchBox,
  Segments,
} from "@/components/ui/filters";
import { listingKinds } from "@/config/labels";
import { cityName } from "@/lib/cities";
import { shortRupees } from "@/lib/money";
import { valueOf } from "@/lib/portfolio";
import { matches } from "@/lib/wording";

const statuses = { all: "All", let: "Let", vacant: "Vacant", listed: "Listed" };

const tests: Record<keyof typeof statuses, (property: Property) => boolean> = {
  all: () => true,
  let: (property) => property.tenant_name !== null,
  vacant: (property) => property.tenant_name === null,
  listed: (property) => property.listed_for !== null,
};

/** An agent's listing has an asking price and no value. */
function price(property: Property): string {
  const amount = valueOf(property) || property.asking_price;
  return amount ? shortRupees(amount) : "";
}

function Status({ property }: { property: Property }) {
  if (property.tenant_name)
    return (
      <Badge tone="good">Let at {shortRupees(property.monthly_rent)}</Badge>
    );
  return property.listed_for ? (
    <Badge tone="info">{listingKinds[property.listed_for]}</Badge>
  ) : (
    <Badge tone="brand">Vacant</Badge>
  );
}

export function PropertyGrid({ properties }: { properties: Property[] }) {
  const [search, setSearch] = useState("");
  const [city, setCity] = useState("");
  const [status, setStatus] = useState<keyof typeof statuses>("all");
  const cities = Object.fromEntries(
    properties
      .map((p) => cityName(p.city))
      .sort()
      .map((name) => [name, name]),
  );
  const shown = properties.filter(
    (p) =>
      tests[status](p) &&
      (!city || cityName(p.city) === city) &&
      matches(search, [p.name, p.locality, p.city, p.tenant_name]),
  );

  return (
    <>
      <FilterBar>
        <SearchBox
          label="Search properties"
          value={search}
          onChange={setSearch}
        />
        <Choice<string>
          label="City"
          options={{ "": "All cities", ...cities }}
          value={city}
          onChange={setCity}
        />
        <Segments
          label="Status"
          options={statuses}
          value={status}
          onChange={setStatus}
        />
      </FilterBar>
      {shown.length === 0 && (
        <Empty icon={SearchX} title="No properties match" />
      )}
      <ul
        aria-label="Properties"
        className="grid grid-cols-1 gap-4 sm:grid-cols-2 md:grid-cols-3 min-[85rem]:grid-cols-4"
      >
        {shown.map((property) => (
          <PropertyCard
            key={property.id}
            property={property}
            photo={property.cover_path}
            to={`/properties/${property.id}`}
          >
            <span>{price(property)}</span>
            <Status property={property} />
          </PropertyCard>
        ))}
      </ul>
    </>
  );
}
