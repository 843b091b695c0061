import * as field from "@/lib/fields";

/** The fields that the form and the CSV import read alike. */
export const propertyFields = {
  name: field.text(),
  address: field.optional(field.text(200)),
  locality: field.optional(field.text(80)),
  city: field.text(80),
  state: field.optional(field.text(80)),
  bedrooms: field.optional(
    field
      .measure(0, 50)
      .refine(
        (rooms) => Number.isInteger(rooms * 2),
        "Enter a whole number or a half, such as 2.5.",
      ),
  ),
  area_sqft: field.optional(field.measure(1, 100_000_000)),
  description: field.optional(field.text(2000)),
  purchase_price: field.optional(field.amount),
  stamp_duty: field.optional(field.amount),
  current_value: field.optional(field.amount),
};
