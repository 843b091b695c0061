import { useQuery } from "@tanstack/react-query";
import { deleteRecord } from "@/api/records";
import type { TablesInsert } from "@/lib/database.types";
import { check, checkInserted, unwrap } from "@/lib/responses";
import { removeDiscardedFiles } from "@/lib/storage";
import { supabase } from "@/lib/supabase";

/** One statement, so either every row is added or none is. The rows bring their ids, so it can be sent again. */
export async function importProperties(
  properties: (TablesInsert<"properties"> & { id: string })[],
): Promise<void> {
  checkInserted(await supabase.from("properties").insert(properties));
}

export async function deleteProperty(id: string): Promise<void> {
  await deleteRecord("properties", id);
  await removeDiscardedFiles();
}

export function useManager(propertyId: string) {
  return useQuery({
    queryKey: ["manager", propertyId],
    queryFn: async () =>
      unwrap(
        await supabase
          .from("property_managers")
          .select()
          .eq("property_id", propertyId)
          .maybeSingle(),
      ),
  });
}

export async function assignManager(
  property: string,
  email: string,
): Promise<void> {
  check(
    await supabase.rpc("assign_manager", { property, manager_email: email }),
  );
}
