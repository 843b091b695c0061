import { useQuery } from "@tanstack/react-query";
import { keysOf, listingKinds, propertyTypes } from "@/config/labels";
import { namesOf } from "@/lib/cities";
import type { TablesInsert } from "@/lib/database.types";
import { parseRupees } from "@/lib/money";
import {
  checkInserted,
  fetchPage,
  unwrap,
  type ViewRow,
} from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export type Listing = ViewRow<
  "listings",
  "locality" | "state" | "bedrooms" | "area_sqft" | "description" | "agent_id"
>;

export const PAGE_SIZE = 9;

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

function pageOf(params: URLSearchParams): number {
  const page = Number(params.get("page"));
  return Number.isSafeInteger(page) && page > 0 ? page : 1;
}

/** The search that a URL describes. A value that makes no sense is ignored. */
function search(params: URLSearchParams) {
  const query = supabase.from("listings").select("*", { count: "exact" });

  // Letters and digits only: punctuation means something in a filter.
  for (const word of params.get("q")?.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []) {
    query.or(
      [
        ...["name", "locality", "city", "state"].map(
          (column) => `${column}.ilike.*${word}*`,
        ),
        ...namesOf(word).map((name) => `city.ilike.*${name}*`),
      ].join(),
    );
  }
  const kind = keysOf(listingKinds).find((key) => key === params.get("for"));
  if (kind) query.eq("listed_for", kind);
  const type = keysOf(propertyTypes).find((key) => key === params.get("type"));
  if (type) query.eq("property_type", type);
  const bedrooms = params.get("bedrooms") ?? "";
  if (/^\d$/.test(bedrooms)) query.gte("bedrooms", Number(bedrooms));
  const budget = parseRupees(params.get("budget") ?? "");
  if (budget) query.lte("asking_price", budget);
  const agent = params.get("agent") ?? "";
  if (UUID.test(agent)) query.eq("agent_id", agent);

  const sort = params.get("sort");
  if (sort === "cheapest" || sort === "dearest")
    query.order("asking_price", { ascending: sort === "cheapest" });
  return query.order("created_at", { ascending: false }).order("id");
}

export function useListings(params: URLSearchParams) {
  return useQuery({
    queryKey: ["listings", params.toString()],
    queryFn: async () => {
      let page = pageOf(params);
      let found = await fetchPage(search(params), page, PAGE_SIZE);
      // A link may name a page that has since emptied: show the last one.
      if (found.rows.length === 0 && page > 1) {
        const { total } = await fetchPage(search(params), 1, 1);
        page = Math.max(1, Math.ceil(total / PAGE_SIZE));
        found = await fetchPage(search(params), page, PAGE_SIZE);
      }
      return { listings: found.rows as Listing[], total: found.total, page };
    },
  });
}

/** Null if there is no such listing. */
export function useListing(id: string) {
  return useQuery({
    queryKey: ["listing", id],
    queryFn: async () =>
      UUID.test(id)
        ? (unwrap(
            await supabase.from("listings").select().eq("id", id).maybeSingle(),
          ) as Listing | null)
        : null,
  });
}

export async function sendEnquiry(
  enquiry: TablesInsert<"enquiries">,
): Promise<void> {
  checkInserted(await supabase.from("enquiries").insert(enquiry));
}
