import { useQuery } from "@tanstack/react-query";
import type { StoredDocument } from "@/api/documents";
import { deleteRecord } from "@/api/records";
import type { TablesInsert } from "@/lib/database.types";
import { check } from "@/lib/responses";
import { removeFiles, signedUrl, uploadFiles } from "@/lib/storage";
import { supabase } from "@/lib/supabase";

const LINK_SECONDS = 24 * 60 * 60;

export function addDocument(
  userId: string,
  files: File[],
  details: Omit<TablesInsert<"documents">, "path">,
): Promise<void> {
  return uploadFiles("documents", userId, files, async (paths) => {
    check(
      await supabase
        .from("documents")
        .insert(paths.map((path) => ({ ...details, path }))),
    );
  });
}

export async function deleteDocument({
  id,
  path,
}: StoredDocument): Promise<void> {
  await deleteRecord("documents", id);
  await removeFiles("documents", [path]);
}

/** A link that opens the file, without signing in, for a day from now. */
export function useDocumentLink(path: string) {
  return useQuery({
    queryKey: ["document-link", path],
    gcTime: 0,
    queryFn: () => signedUrl("documents", path, LINK_SECONDS),
  });
}
