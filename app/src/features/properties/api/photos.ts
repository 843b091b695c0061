import { useQuery } from "@tanstack/react-query";
import type { Tables } from "@/lib/database.types";
import { check, unwrap } from "@/lib/responses";
import { removeFiles, uploadFiles } from "@/lib/storage";
import { supabase } from "@/lib/supabase";

type Photo = Tables<"property_photos">;

export async function fetchPhotos(propertyId: string): Promise<Photo[]> {
  return unwrap(
    await supabase
      .from("property_photos")
      .select()
      .eq("property_id", propertyId)
      .order("id"),
  );
}

export function usePhotos(propertyId: string) {
  return useQuery({
    queryKey: ["photos", propertyId],
    queryFn: () => fetchPhotos(propertyId),
  });
}

export function addPhotos(propertyId: string, files: File[]): Promise<void> {
  return uploadFiles("property-photos", propertyId, files, async (paths) => {
    check(
      await supabase
        .from("property_photos")
        .insert(paths.map((path) => ({ property_id: propertyId, path }))),
    );
  });
}

export async function deletePhoto({ id, path }: Photo): Promise<void> {
  check(await supabase.from("property_photos").delete().eq("id", id));
  await removeFiles("property-photos", [path]);
}
