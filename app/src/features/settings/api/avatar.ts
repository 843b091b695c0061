import type { Profile } from "@/api/profile";
import { updateRecord } from "@/api/records";
import { removeFiles, uploadFiles } from "@/lib/storage";

export async function replaceAvatar(
  { id, avatar_path }: Profile,
  files: File[],
): Promise<void> {
  await uploadFiles("avatars", id, files, ([path]) =>
    updateRecord("profiles", id, { avatar_path: path }),
  );
  if (avatar_path) await removeFiles("avatars", [avatar_path]);
}
