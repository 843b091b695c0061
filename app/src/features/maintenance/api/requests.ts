import { useQuery } from "@tanstack/react-query";
import { createRecord, deleteRecord } from "@/api/records";
import type { Attempt } from "@/lib/attempt";
import type { TablesInsert } from "@/lib/database.types";
import { removeDiscardedFiles, signedUrl, uploadFiles } from "@/lib/storage";

const LINK_SECONDS = 60 * 60;

export function raiseRequest(
  userId: string,
  photos: File[],
  request: TablesInsert<"maintenance_requests">,
  attempt: Attempt,
): Promise<void> {
  return uploadFiles(
    "maintenance-photos",
    userId,
    photos,
    attempt,
    (photo_paths) =>
      createRecord(
        "maintenance_requests",
        { ...request, photo_paths },
        attempt,
      ),
  );
}

export async function deleteRequest(id: string): Promise<void> {
  await deleteRecord("maintenance_requests", id);
  await removeDiscardedFiles();
}

export function usePhotoLink(path: string) {
  return useQuery({
    queryKey: ["request-photo", path],
    queryFn: () => signedUrl("maintenance-photos", path, LINK_SECONDS),
  });
}
