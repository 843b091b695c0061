/** The phrases that point at some of the user's own records. */
import type { Property } from "@/api/properties";
import { cityName } from "@/lib/cities";
import type { Records } from "../api/records";
import { wordsOf } from "./vocabulary";

export type Name = {
  kind: "property" | "tenant" | "client" | "place" | "type" | "bedrooms";
  label: string;
  propertyIds: string[];
  /** Whether it is the whole name, as opposed to a first name or the like. */
  whole: boolean;
};

const homes: Property["property_type"][] = [
  "apartment",
  "villa",
  "independent_house",
];
const types: [
  label: string,
  words: string,
  types: Property["property_type"][],
][] = [
  ["apartments", "apartment flat", ["apartment"]],
  ["villas", "villa bungalow", ["villa"]],
  ["houses and villas", "house", ["independent_house", "villa"]],
  ["independent houses", "independent_house", ["independent_house"]],
  ["offices", "office office_space", ["office"]],
  ["shops", "shop showroom", ["shop"]],
  ["warehouses", "warehouse godown", ["warehouse"]],
  ["plots", "plot land", ["plot"]],
  ["homes", "home residential", homes],
  ["commercial properties", "commercial", ["office", "shop", "warehouse"]],
];

/** Several names under one phrase make it ambiguous. */
export function namesIn({
  properties,
  tenancies,
  deals,
}: Records): Map<string, Name[]> {
  const names = new Map<string, Name[]>();
  function add(phrase: string, name: Name): void {
    const known = names.get(phrase) ?? [];
    const same = known.find(
      ({ kind, label }) => kind === name.kind && label === name.label,
    );
    if (same) same.propertyIds = [...same.propertyIds, ...name.propertyIds];
    else names.set(phrase, [...known, name]);
  }
  /** Only from its first word, since later ones are often plain words such as "View". */
  function addStarts(
    kind: Name["kind"],
    label: string,
    propertyIds: string[],
  ): void {
    const words = wordsOf(label);
    words.forEach((_, last) => {
      add(words.slice(0, last + 1).join(" "), {
        kind,
        label,
        propertyIds,
        whole: last === words.length - 1,
      });
    });
  }
  const idsOf = (test: (property: Property) => boolean): string[] =>
    properties.filter(test).map(({ id }) => id);

  for (const { id, name, city, locality, state } of properties) {
    addStarts("property", name, [id]);
    for (const place of [city, locality, state])
      if (place)
        add(wordsOf(place).join(" "), {
          kind: "place",
          label: cityName(place),
          propertyIds: [id],
          whole: true,
        });
  }
  for (const {
    tenant_name,
    tenant_kind,
    property_name,
    property_id,
  } of tenancies) {
    addStarts("property", property_name, [property_id]);
    addStarts("tenant", tenant_name, [property_id]);
    const surname = tenant_kind === "individual" && wordsOf(tenant_name).at(-1);
    if (surname)
      add(surname, {
        kind: "tenant",
        label: tenant_name,
        propertyIds: [property_id],
        whole: false,
      });
  }
  for (const { client_name } of deals)
    if (!tenancies.some(({ tenant_name }) => tenant_name === client_name))
      addStarts("client", client_name, []);

  for (const [label, words, kinds] of types) {
    const propertyIds = [
      ...idsOf(({ property_type }) => kinds.includes(property_type)),
      // A tenant knows a property only through a tenancy.
      ...tenancies
        .filter(({ property_type }) => kinds.includes(property_type))
        .map(({ property_id }) => property_id),
    ];
    for (const word of words.split(" ").map((each) => each.replace("_", " ")))
      for (const phrase of [word, `${word}s`])
        add(phrase, { kind: "type", label, propertyIds, whole: true });
  }
  for (let rooms = 1; rooms <= 9 && properties.length > 0; rooms += 0.5) {
    const name: Name = {
      kind: "bedrooms",
      label: `${String(rooms)} BHK`,
      propertyIds: idsOf(({ bedrooms }) => bedrooms === rooms),
      whole: true,
    };
    for (const unit of ["bhk", "bhks", "bedroom", "bedrooms"])
      add(`${String(rooms)} ${unit}`, name);
  }
  return names;
}
