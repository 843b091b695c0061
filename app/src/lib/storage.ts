import { keysOf } from "@/config/labels";
import type { Attempt } from "./attempt";
import { check, unwrap, wasRefused } from "./responses";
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

/**
 * Removes the files of rows that the user has deleted. The rows are gone either
 * way, so a failure here is left for the next call.
 */
export async function removeDiscardedFiles(): Promise<void> {
  const { data } = await supabase.from("discarded_files").select();
  for (const { bucket, path } of data ?? []) {
    const { error } = await supabase.storage.from(bucket).remove([path]);
    if (error) return;
    await supabase.from("discarded_files").delete().match({ bucket, path });
  }
}

/** How a file of each type that the buckets take begins. Storage itself trusts the name. */
const signatures: Record<string, RegExp> = {
  "image/jpeg": /^\xff\xd8\xff/,
  "image/png": /^\x89PNG/,
  "image/webp": /^RIFF.{4}WEBP/s,
  "application/pdf": /%PDF/,
};

/** The file with the type that its contents have, as a PNG may well be named `.jpg`. */
async function withTrueType(file: File): Promise<File> {
  if (!(file.type in signatures)) return file;
  const start = String.fromCharCode(
    ...new Uint8Array(await file.slice(0, 1024).arrayBuffer()),
  );
  const type = keysOf(signatures).find((each) => signatures[each]?.test(start));
  if (!type)
    throw new Error(
      `${file.name} is not ${file.type === "application/pdf" ? "a PDF" : "a photo"}, despite its name.`,
    );
  return new File([file], file.name, { type, lastModified: file.lastModified });
}

/**
 * The same file in the same attempt gets the same name. Users' own names hold
 * characters that object keys may not, so only the extension is kept.
 */
function objectName(file: File, index: number, attempt: Attempt): string {
  const extension = /\.[a-z0-9]{1,5}$/i.exec(file.name)?.[0] ?? "";
  return [attempt.id, index, file.size].join("-") + extension;
}

/**
 * Uploads files, then saves the rows that name them. The files are taken back
 * only if the rows are known to be refused: after a lost reply they may exist.
 */
export async function uploadFiles(
  bucket: Bucket,
  folder: string,
  files: File[],
  attempt: Attempt,
  record: (paths: string[]) => Promise<unknown>,
): Promise<void> {
  const paths: string[] = [];
  const added: string[] = [];
  let recording = false;
  try {
    for (const file of await Promise.all(files.map(withTrueType))) {
      const path = `${folder}/${objectName(file, paths.length, attempt)}`;
      const { error } = await supabase.storage.from(bucket).upload(path, file);
      if (!error) added.push(path);
      else if (error.statusCode !== "409")
        check({ error: { message: `${file.name}: ${error.message}` } });
      paths.push(path);
    }
    recording = true;
    await record(paths);
  } catch (error) {
    if (added.length > 0 && (!recording || wasRefused(error)))
      await supabase.storage.from(bucket).remove(added);
    throw error;
  }
}
