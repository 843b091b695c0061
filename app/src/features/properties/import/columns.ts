import { keysOf } from "@/config/labels";

/** The headings that each column goes by. The first is the template's. */
export const headings = {
  name: ["Name", "Property", "Property name", "Title"],
  property_type: ["Type", "Property type", "Category"],
  address: ["Address", "Street address"],
  locality: ["Locality", "Neighbourhood"],
  city: ["City", "Town"],
  state: ["State"],
  bedrooms: ["Bedrooms", "BHK", "Beds"],
  area_sqft: [
    "Area (sq ft)",
    "Area",
    "Sq ft",
    "Carpet area",
    "Carpet area (sq ft)",
  ],
  purchased_on: [
    "Purchase date",
    "Purchased on",
    "Date of purchase",
    "Bought on",
  ],
  purchase_price: ["Purchase price", "Price", "Cost"],
  stamp_duty: ["Stamp duty"],
  current_value: ["Current value", "Market value", "Value"],
  description: ["Description", "Notes"],
} as const;

export type ColumnName = keyof typeof headings;

/**
 * Drops case, spacing, punctuation and rupees. Other units stay, in any script,
 * so "Price (lakh)", "Price ($)" and "Stamp duty (%)" are not read as rupees.
 */
export function simplify(text: string): string {
  return text
    .toLowerCase()
    .replace(/(\bin )?(\b(rs|inr)\b|₹|₨)/g, "")
    .replace(/[^\p{L}\p{M}\p{N}\p{Sc}%]/gu, "");
}

const columnsByHeading = new Map(
  keysOf(headings).flatMap((column) =>
    headings[column].map((heading) => [simplify(heading), column]),
  ),
);

export function columnOf(heading: string): ColumnName | undefined {
  return columnsByHeading.get(simplify(heading));
}
