import { useQuery } from "@tanstack/react-query";
import { deleteRecord } from "@/api/records";
import type { MaintenanceRequest } from "@/api/requests";
import type { TablesInsert } from "@/lib/database.types";
import { check } from "@/lib/responses";
import { removeFiles, signedUrl, uploadFiles } from "@/lib/storage";
import { supabase } from "@/lib/supabase";

const LINK_SECONDS = 60 * 60;

export function raiseRequest(
  userId: string,
  photos: File[],
  request: TablesInsert<"maintenance_requests">,
): Promise<void> {
  return uploadFiles(
    "maintenance-photos",
    userId,
    photos,
    async (photo_paths) => {
      check(
        await supabase
          .from("maintenance_requests")
          .insert({ ...request, photo_paths }),
      );
    },
  );
}

export async function deleteRequest({
  id,
  photo_paths,
}: MaintenanceRequest): Promise<void> {
  // The files go first: the right to remove them comes from the request.
  await removeFiles("maintenance-photos", photo_paths);
  await deleteRecord("maintenance_requests", id);
}

export function usePhotoLink(path: string) {
  return useQuery({
    queryKey: ["request-photo", path],
    queryFn: () => signedUrl("maintenance-photos", path, LINK_SECONDS),
  });
}
