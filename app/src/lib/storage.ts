import { check, unwrap } from "./responses";
import { supabase } from "./supabase";

type PublicBucket = "avatars" | "property-photos";
type PrivateBucket = "documents" | "maintenance-photos";
type Bucket = PublicBucket | PrivateBucket;

export const IMAGE_TYPES = "image/jpeg,image/png,image/webp";

export function publicUrl(bucket: PublicBucket, path: string): string {
  return supabase.storage.from(bucket).getPublicUrl(path).data.publicUrl;
}

export async function signedUrl(
  bucket: PrivateBucket,
  path: string,
  seconds: number,
): Promise<string> {
  return unwrap(
    await supabase.storage.from(bucket).createSignedUrl(path, seconds),
  ).signedUrl;
}

export async function removeFiles(
  bucket: Bucket,
  paths: string[],
): Promise<void> {
  if (paths.length > 0)
    check(await supabase.storage.from(bucket).remove(paths));
}

/** Users' file names hold characters that object keys may not, so only the extension is kept. */
function randomName(file: File): string {
  // crypto.randomUUID is missing on plain HTTP, as when a demo is shown over a LAN.
  const name = crypto.getRandomValues(new BigUint64Array(2)).join("-");
  return name + (/\.[a-z0-9]{1,5}$/i.exec(file.name)?.[0] ?? "");
}

/** Uploads files, then saves the rows that name them. If either step fails, no file is left behind. */
export async function uploadFiles(
  bucket: Bucket,
  folder: string,
  files: File[],
  record: (paths: string[]) => Promise<void>,
): Promise<void> {
  const paths: string[] = [];
  try {
    for (const file of files) {
      const path = `${folder}/${randomName(file)}`;
      const { error } = await supabase.storage.from(bucket).upload(path, file);
      check({ error: error && { message: `${file.name}: ${error.message}` } });
      paths.push(path);
    }
    await record(paths);
  } catch (error) {
    if (paths.length > 0) await supabase.storage.from(bucket).remove(paths);
    throw error;
  }
}
