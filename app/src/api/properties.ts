import { useQuery } from "@tanstack/react-query";
import { fetchAll, type ViewRow } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export type Property = ViewRow<
  "property_overview",
  | "manager_id"
  | "address"
  | "locality"
  | "state"
  | "bedrooms"
  | "area_sqft"
  | "description"
  | "purchased_on"
  | "purchase_price"
  | "stamp_duty"
  | "current_value"
  | "listed_for"
  | "asking_price"
  | "tenant_name"
  | "cover_path"
>;

/** The properties that the user owns or manages. */
export function useProperties() {
  return useQuery({
    queryKey: ["properties"],
    queryFn: async () =>
      (await fetchAll((from, to) =>
        supabase
          .from("property_overview")
          .select()
          .order("name")
          .order("id")
          .range(from, to),
      )) as Property[],
  });
}

export function propertyOptions(
  properties: Property[],
): Record<string, string> {
  return Object.fromEntries(properties.map(({ id, name }) => [id, name]));
}
