import { useQuery } from "@tanstack/react-query";
import type { Tables } from "@/lib/database.types";
import { fetchAll } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export type Duty = Tables<"duties"> & { properties: { name: string } };

export function useDuties() {
  return useQuery({
    queryKey: ["duties"],
    queryFn: (): Promise<Duty[]> =>
      fetchAll((from, to) =>
        supabase
          .from("duties")
          .select("*, properties(name)")
          .order("due_on")
          .order("id")
          .range(from, to),
      ),
  });
}
