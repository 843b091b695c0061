import type { Profile } from "@/api/profile";
import { updateRecord } from "@/api/records";
import type { Attempt } from "@/lib/attempt";
import { removeFiles, uploadFiles } from "@/lib/storage";

export async function replaceAvatar(
  { id, avatar_path }: Profile,
  files: File[],
  attempt: Attempt,
): Promise<void> {
  await uploadFiles("avatars", id, files, attempt, ([path]) =>
    updateRecord("profiles", id, { avatar_path: path }),
  );
  // After a lost reply, the profile may already name the new photo.
  if (avatar_path && !avatar_path.includes(attempt.id))
    await removeFiles("avatars", [avatar_path]);
}
