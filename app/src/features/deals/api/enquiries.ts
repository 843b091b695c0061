import { useQuery } from "@tanstack/react-query";
import { updateRecord } from "@/api/records";
import type { Tables } from "@/lib/database.types";
import { fetchAll } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export type Enquiry = Tables<"enquiries">;

export function useNewEnquiries() {
  return useQuery({
    queryKey: ["enquiries"],
    queryFn: () =>
      fetchAll((from, to) =>
        supabase
          .from("enquiries")
          .select()
          .eq("handled", false)
          .order("created_at", { ascending: false })
          .order("id")
          .range(from, to),
      ),
  });
}

export function markHandled(id: string): Promise<void> {
  return updateRecord("enquiries", id, { handled: true });
}
