import { useQuery } from "@tanstack/react-query";
import type { Tables } from "@/lib/database.types";
import { fetchAll } from "@/lib/responses";
import { supabase } from "@/lib/supabase";

export type StoredDocument = Tables<"documents"> & {
  properties: { name: string } | null;
};

export function useDocuments() {
  return useQuery({
    queryKey: ["documents"],
    queryFn: (): Promise<StoredDocument[]> =>
      fetchAll((from, to) =>
        supabase
          .from("documents")
          .select("*, properties(name)")
          .order("created_at", { ascending: false })
          .order("id")
          .range(from, to),
      ),
  });
}
