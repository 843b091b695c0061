/** Schemas that read a form's text into the values that the database takes. */
import * as z from "zod";
import { keysOf } from "@/config/labels";
import { today } from "./dates";
import { parseNumber, parseRupees } from "./money";

const REQUIRED = "This is required.";

type Field<Value> = z.ZodType<Value, string>;

export function text(maxLength = 120): Field<string> {
  return z
    .string()
    .trim()
    .min(1, REQUIRED)
    .max(maxLength, `Use at most ${String(maxLength)} characters.`);
}

/** A blank field becomes null. */
export function optional<Value>(field: Field<Value>): Field<Value | null> {
  return z
    .string()
    .trim()
    .transform((value) => value || null)
    .pipe(field.nullable());
}

/** A field read by a function that gives null for what it cannot read. */
export function parsed<Value>(
  parse: (text: string) => Value | null,
  message: string,
): Field<Value> {
  return z
    .string()
    .trim()
    .transform((input, context) => {
      const value = parse(input);
      if (value !== null) return value;
      context.addIssue(input ? message : REQUIRED);
      return z.NEVER;
    });
}

export function oneOf<Key extends string>(
  labels: Record<Key, string>,
): Field<Key> {
  return parsed(
    (input) => keysOf(labels).find((key) => key === input) ?? null,
    "Choose one.",
  );
}

export function numberBetween(min: number, max: number): Field<number> {
  return parsed(parseNumber, "Enter a number.").refine(
    (value) => value >= min && value <= max,
    `Enter a number from ${String(min)} to ${max.toLocaleString("en-IN")}.`,
  );
}

/** "2.000" may be two thousand written the European way. */
export function measure(min: number, max: number): Field<number> {
  return z
    .string()
    .refine((input) => !/\.\d{3}\s*$/.test(input), "Use at most two decimals.")
    .pipe(numberBetween(min, max));
}

export function wholeNumber(min: number, max: number): Field<number> {
  return measure(min, max).refine(Number.isInteger, "Enter a whole number.");
}

export const amount = parsed(
  parseRupees,
  "Enter an amount such as 45,000 or 1.2 Cr.",
).refine((value) => value < 1e10, "Enter less than ₹1,000 crore.");
export const positiveAmount = amount.refine(
  (value) => value > 0,
  "Enter more than zero.",
);
export const amountOrZero = optional(amount).transform((value) => value ?? 0);
export const day = z
  .string()
  .min(1, REQUIRED)
  .regex(/^(19|20)\d\d-\d\d-\d\d$/, "Enter a date from 1900 to 2099.");
export const pastDay = day.refine(
  (value) => value <= today(),
  "This date is in the future.",
);

export const email = text(254).pipe(
  z.email("Enter an email address such as name@example.com."),
);
export const phone = z
  .string()
  .trim()
  .regex(/^\+?[\d\s()-]{7,19}$/, "Enter a phone number.");
export const code = z
  .string()
  .trim()
  .regex(/^\d{6,10}$/, "Enter the digits of the code.");
export const files = z
  .custom<FileList | null>()
  .transform((list) => Array.from(list ?? []));
export const someFiles = files.refine(
  (list) => list.length > 0,
  "Choose a file.",
);

/** A stored record as the starting text of the named fields, with numbers grouped in lakh. */
export function textsOf<Name extends string>(
  names: Name[],
  record?: Partial<Record<NoInfer<Name>, string | number | null>>,
): Record<Name, string> {
  return Object.fromEntries(
    names.map((name) => {
      const value: string | number = record?.[name] ?? "";
      return [
        name,
        value.toLocaleString("en-IN", { maximumFractionDigits: 4 }),
      ];
    }),
  ) as Record<Name, string>;
}
