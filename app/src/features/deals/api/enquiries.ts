import { useQuery } from "@tanstack/react-query";
import { updateRecord } from "@/api/records";
import type { Tables } from "@/lib/database.types";
import { fetchAll } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export type Enquiry = Tables<"enquiries">;

export function useEnquiries(handled: boolean) {
  return useQuery({
    queryKey: ["enquiries", handled],
    queryFn: () =>
      fetchAll((from, to) =>
        supabase
          .from("enquiries")
          .select()
          .eq("handled", handled)
          .order("created_at", { ascending: false })
          .order("id")
          .range(from, to),
      ),
  });
}

export function setHandled(id: string, handled: boolean): Promise<void> {
  return updateRecord("enquiries", id, { handled });
}
