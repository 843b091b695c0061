import { useQuery } from "@tanstack/react-query";
import type { Tables } from "@/lib/database.types";
import { check, fetchAll } from "@/lib/responses";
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

export async function markHandled(id: string): Promise<void> {
  check(
    await supabase.from("enquiries").update({ handled: true }).eq("id", id),
  );
}
