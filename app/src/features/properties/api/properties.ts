import { useQuery } from "@tanstack/react-query";
import { deleteRecord } from "@/api/records";
import type { TablesInsert } from "@/lib/database.types";
import { check, unwrap } from "@/lib/responses";
import { removeFiles } from "@/lib/storage";
import { supabase } from "@/lib/supabase";
import { fetchPhotos } from "./photos";

export async function createProperty(
  property: TablesInsert<"properties">,
): Promise<string> {
  return unwrap(
    await supabase.from("properties").insert(property).select("id").single(),
  ).id;
}

/** One statement, so either every row is added or none is. */
export async function importProperties(
  properties: TablesInsert<"properties">[],
): Promise<void> {
  check(await supabase.from("properties").insert(properties));
}

export async function deleteProperty(id: string): Promise<void> {
  // The files go first: the right to remove them comes from owning the property.
  await removeFiles(
    "property-photos",
    (await fetchPhotos(id)).map((photo) => photo.path),
  );
  const requests = unwrap(
    await supabase
      .from("maintenance_requests")
      .select("photo_paths")
      .eq("property_id", id),
  );
  await removeFiles(
    "maintenance-photos",
    requests.flatMap((request) => request.photo_paths),
  );
  await deleteRecord("properties", id);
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
