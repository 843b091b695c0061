import { useQuery } from "@tanstack/react-query";
import { createRecord, deleteRecord } from "@/api/records";
import type { Attempt } from "@/lib/attempt";
import type { TablesInsert } from "@/lib/database.types";
import { removeDiscardedFiles, signedUrl, uploadFiles } from "@/lib/storage";

const LINK_SECONDS = 24 * 60 * 60;

export function addDocument(
  userId: string,
  files: File[],
  details: Omit<TablesInsert<"documents">, "path">,
  attempt: Attempt,
): Promise<void> {
  return uploadFiles("documents", userId, files, attempt, ([path = ""]) =>
    createRecord("documents", { ...details, path }, attempt),
  );
}

export async function deleteDocument(id: string): Promise<void> {
  await deleteRecord("documents", id);
  await removeDiscardedFiles();
}

/** A link that opens the file, without signing in, for a day from now. */
export function useDocumentLink(path: string) {
  return useQuery({
    queryKey: ["document-link", path],
    gcTime: 0,
    queryFn: () => signedUrl("documents", path, LINK_SECONDS),
  });
}
