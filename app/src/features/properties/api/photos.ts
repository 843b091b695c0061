import { useQuery } from "@tanstack/react-query";
import type { Attempt } from "@/lib/attempt";
import type { Tables } from "@/lib/database.types";
import { check, unwrap } from "@/lib/responses";
import { removeDiscardedFiles, uploadFiles } from "@/lib/storage";
import { supabase } from "@/lib/supabase";

type Photo = Tables<"property_photos">;

async function fetchPhotos(propertyId: string): Promise<Photo[]> {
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

export function addPhotos(
  propertyId: string,
  files: File[],
  attempt: Attempt,
): Promise<void> {
  return uploadFiles(
    "property-photos",
    propertyId,
    files,
    attempt,
    async (paths) => {
      check(
        await supabase.from("property_photos").upsert(
          paths.map((path) => ({
            property_id: propertyId,
            path,
            save_id: attempt.id,
          })),
          { onConflict: "save_id,path", ignoreDuplicates: true },
        ),
      );
    },
  );
}

export async function deletePhoto({ id }: Photo): Promise<void> {
  check(await supabase.from("property_photos").delete().eq("id", id));
  await removeDiscardedFiles();
}
