/** Narrows the records to the properties, places and tenants that a question names. */
import type { Asker } from "./api/records";
import type { Name } from "./parse/names";
import { Declined, type Question } from "./parse/question";

export type Scope = Asker & {
  /** Whether a property is among those asked about. */
  covers: (propertyId: string | null) => boolean;
  namesTenant: boolean;
  /** Whether it names properties or tenants one by one, as opposed to a group. */
  isSpecific: boolean;
  labels: string[];
};

export function scopeOf(question: Question, records: Asker): Scope {
  const excepted = question.takeExceptedName();
  if (excepted?.kind === "tenant")
    throw new Declined(
      "I can leave out a property or a place, but not a tenant.",
    );
  const named = question.takeNames(
    "property",
    "tenant",
    "place",
    "type",
    "bedrooms",
  );
  const isSpecific = named.some(
    ({ kind }) => kind === "property" || kind === "tenant",
  );
  // In "the Lakeview flat", the last word only describes.
  const names = isSpecific
    ? named.filter(({ kind }) => kind !== "type")
    : named;
  const ofKind = (kind: Name["kind"]): Name[] =>
    names.filter((name) => name.kind === kind);
  const fits = (id: string, { kind }: Name): boolean =>
    ofKind(kind).some(({ propertyIds }) => propertyIds.includes(id));
  const covers = (id: string | null): boolean =>
    !excepted?.propertyIds.includes(id ?? "") &&
    names.every((name) => id !== null && fits(id, name));

  // Two places that overlap are one address, as in "Baner, Pune"; adding them up would give all of Pune.
  const places = ofKind("place");
  const overlap = places.some((place) =>
    places.some(
      (other) =>
        other.label !== place.label &&
        other.propertyIds.some((id) => place.propertyIds.includes(id)),
    ),
  );
  if (overlap)
    throw new Declined(
      "One of those places is inside the other. Name just one.",
    );
  if (isSpecific && !names.some(({ propertyIds }) => propertyIds.some(covers)))
    throw new Declined(
      `Nothing in your records fits ${names.map(({ label }) => label).join(" and ")} at once.`,
    );

  const tenants = ofKind("tenant").map(({ label }) => label);
  const about = <Row extends { property_id: string | null }>(
    rows: Row[],
  ): Row[] => rows.filter((row) => covers(row.property_id));
  return {
    isTenant: records.isTenant,
    properties: records.properties.filter(({ id }) => covers(id)),
    tenancies: about(records.tenancies).filter(
      ({ tenant_name }) =>
        tenants.length === 0 || tenants.includes(tenant_name),
    ),
    requests: about(records.requests),
    duties: about(records.duties),
    documents: about(records.documents),
    deals: about(records.deals),
    covers,
    namesTenant: tenants.length > 0,
    isSpecific,
    labels: [
      ...new Set(names.map(({ label }) => label)),
      ...(excepted ? [`except ${excepted.label}`] : []),
    ],
  };
}
