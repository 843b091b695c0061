import { useQuery } from "@tanstack/react-query";
import { fetchAll, type ViewRow } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export type Agent = ViewRow<
  "agents",
  "avatar_path" | "phone" | "city" | "company" | "rera_number" | "bio"
>;

export function useAgents() {
  return useQuery({
    queryKey: ["agents"],
    queryFn: async () =>
      (await fetchAll((from, to) =>
        supabase
          .from("agents")
          .select()
          .order("full_name")
          .order("id")
          .range(from, to),
      )) as Agent[],
  });
}
