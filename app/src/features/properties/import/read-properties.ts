/** From a file's rows to properties, with what is wrong in each row that cannot be one. */
import * as z from "zod";
import { keysOf, propertyTypes } from "@/config/labels";
import { cityName } from "@/lib/cities";
import type { Enums } from "@/lib/database.types";
import * as field from "@/lib/fields";
import { isMonthFirst, parseDay } from "@/lib/import/parse-day";
import { ImportError } from "@/lib/import/read-csv";
import { propertyFields } from "../property-fields";
import { headings, simplify, type ColumnName } from "./columns";
import { readTable, type TableRow } from "./read-table";

const typesByName = new Map<string, Enums<"property_type">>([
  ...keysOf(propertyTypes).map((type) => [simplify(type), type] as const),
  // A blank type is the commonest one; the preview shows it.
  ["", "apartment"],
  ["flat", "apartment"],
  ["house", "independent_house"],
  ["bungalow", "villa"],
  ["showroom", "shop"],
  ["godown", "warehouse"],
  ["land", "plot"],
]);

function withoutUnit(unit: RegExp) {
  return z.string().transform((text) => text.replace(unit, ""));
}

const schema = z.object({
  ...propertyFields,
  property_type: field.parsed(
    (text) => typesByName.get(text.toLowerCase().replace(/[\s_]/g, "")) ?? null,
    `Use one of: ${Object.values(propertyTypes).join(", ")}.`,
  ),
  bedrooms: withoutUnit(/\s*bhk$/i).pipe(propertyFields.bedrooms),
  area_sqft: withoutUnit(/\s*sq\.?\s*ft\.?$/i).pipe(propertyFields.area_sqft),
  purchased_on: field.optional(
    field.parsed(parseDay, "Enter a date such as 31/03/2021."),
  ),
});

export type ImportedProperty = z.output<typeof schema>;

export type ImportPreview = {
  ready: { row: number; property: ImportedProperty }[];
  problems: { row: number; message: string }[];
  ignoredHeadings: string[];
};

type Named = { name: string; city: string };

function identity({ name, city }: Named): string {
  return `${name}\n${cityName(city)}`.toLowerCase();
}

/** Excel's accounting format writes nothing as `₹ -`. */
const BLANK = /^((₹|\?|rs\.?|inr)?\s*[-–—]|n\/?a)$/i;

function readRow({ cells, overflows }: TableRow): ImportedProperty | string {
  if (overflows)
    return "It has more cells than the header. Put quotation marks around any value that holds a comma.";
  const texts = keysOf(headings).map((column) => [
    column,
    (cells[column] ?? "").replace(BLANK, ""),
  ]);
  const result = schema.safeParse(Object.fromEntries(texts));
  if (result.success) return result.data;
  return result.error.issues
    .map(({ path, message }) => {
      const column = path[0] as ColumnName;
      return `${headings[column][0]}${cells[column] ? ` "${cells[column]}"` : ""}: ${message}`;
    })
    .join(" ");
}

/** Throws an ImportError if the file as a whole cannot be trusted. */
export function readProperties(
  bytes: Uint8Array,
  existing: Named[] = [],
): ImportPreview {
  const { rows, ignoredHeadings } = readTable(bytes);
  if (rows.length === 0)
    throw new ImportError("The file has a header but no rows under it.");

  // One such date means that the file's other dates would be misread in silence.
  const monthFirst = rows.find(({ cells }) =>
    isMonthFirst(cells.purchased_on ?? ""),
  );
  if (monthFirst) {
    throw new ImportError(
      `Row ${String(monthFirst.number)} has the date ${monthFirst.cells.purchased_on ?? ""}, with the month first. Save dates day-first, as 31/03/2021.`,
    );
  }

  const preview: ImportPreview = { ready: [], problems: [], ignoredHeadings };
  const seen = new Set(existing.map(identity));
  for (const row of rows) {
    const property = readRow(row);
    if (typeof property === "string") {
      preview.problems.push({ row: row.number, message: property });
    } else if (seen.has(identity(property))) {
      preview.problems.push({
        row: row.number,
        message: `${property.name} in ${property.city} is already in your portfolio or higher in this file.`,
      });
    } else {
      seen.add(identity(property));
      preview.ready.push({ row: row.number, property });
    }
  }
  return preview;
}
