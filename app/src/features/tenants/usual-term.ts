import { addDays, addMonths } from "@/lib/dates";

/** The last day of an 11-month term, the usual one in India since a longer one must be registered. */
export function usualEnd(startsOn: string): string {
  return addDays(addMonths(startsOn, 11), -1);
}
