import { withCityNames } from "./cities";

/** `1 lease`, `2 leases`. */
export function count(n: number, one: string, many = `${one}s`): string {
  return `${n.toLocaleString("en-IN")} ${n === 1 ? one : many}`;
}

/** The parts that are present, as one line. */
export function joinParts(
  parts: (string | null | undefined | false)[],
  separator = " · ",
): string {
  return parts.filter(Boolean).join(separator);
}

/** `3 BHK · 1,650 sq ft`. */
export function sizeOf({
  bedrooms,
  area_sqft,
}: {
  bedrooms: number | null;
  area_sqft: number | null;
}): string {
  return joinParts([
    !!bedrooms && `${String(bedrooms)} BHK`,
    !!area_sqft && count(area_sqft, "sq ft", "sq ft"),
  ]);
}

/** Whether every word of a search occurs in some field. */
export function matches(
  search: string,
  fields: (string | null | undefined)[],
): boolean {
  const typed = joinParts(fields).toLowerCase();
  const text = `${typed} ${withCityNames(typed)}`;
  return withCityNames(search)
    .split(/\s+/)
    .every((word) => text.includes(word));
}

/** The first letters of a name's or an email's first two words, or of its only word. */
export function initials(name: string): string {
  const words = name.replace(/@.*/, "").match(/[\p{L}\p{M}\p{N}']+/gu) ?? [];
  const [first = [], second] = words.map(
    (word) => word.match(/[\p{L}\p{N}]\p{M}*/gu) ?? [],
  );
  return [first[0], second ? second[0] : first[1]].join("").toUpperCase();
}
