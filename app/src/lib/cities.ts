/** One name for each city, whatever its letter case and whichever of its names was typed. */

const formerNames: Record<string, string[]> = {
  Belagavi: ["belgaum"],
  Bengaluru: ["bangalore"],
  Chennai: ["madras"],
  Gurugram: ["gurgaon"],
  Hubballi: ["hubli"],
  Kochi: ["cochin"],
  Kolkata: ["calcutta"],
  Kozhikode: ["calicut"],
  Mangaluru: ["mangalore"],
  Mumbai: ["bombay"],
  Mysuru: ["mysore"],
  Panaji: ["panjim"],
  Prayagraj: ["allahabad"],
  Puducherry: ["pondicherry"],
  Pune: ["poona"],
  Thiruvananthapuram: ["trivandrum"],
  Tiruchirappalli: ["trichy"],
  Vadodara: ["baroda"],
  Varanasi: ["benares", "banaras"],
  Visakhapatnam: ["vizag"],
};

const presentNames = new Map(
  Object.entries(formerNames).flatMap(([name, others]) =>
    others.map((other) => [other, name.toLowerCase()]),
  ),
);

/** Text in lower case, with each city under its present name. */
export function withCityNames(text: string): string {
  return text
    .toLowerCase()
    .replace(/\p{L}+/gu, (word) => presentNames.get(word) ?? word);
}

/** `Bengaluru` for `BANGALORE`, and `Navi Mumbai` for `navi  mumbai`. */
export function cityName(typed: string): string {
  return withCityNames(typed)
    .trim()
    .replace(/\s+/g, " ")
    .replace(/(?<![\p{L}\p{M}])\p{L}/gu, (letter) => letter.toUpperCase());
}

/** A city's present name, and its former ones. */
export function namesOf(city: string): string[] {
  const name = cityName(city);
  return [name, ...(formerNames[name] ?? [])];
}
