import { PAGE_SIZE } from "../../components/Pager";
import type { Backend } from "../../lib/backend";

export interface Bucket {
  id: string;
  public: boolean;
  files: number;
}

export interface StoredFile {
  bucket: string;
  name: string;
  size: number | null;
  type: string | null;
  updated_at: string | null;
  /** How many files match, on all pages. */
  total: number;
}

const BUCKETS = `
  select id, public, (select count(*) from storage.objects where bucket_id = buckets.id) as files
  from storage.buckets order by id`;

const FILES = `
  select bucket_id as bucket, name, metadata -> 'size' as size, metadata ->> 'mimetype' as type,
    updated_at, count(*) over () as total
  from storage.objects where bucket_id = $1 and strpos(lower(name), lower($2)) > 0
  order by name limit ${PAGE_SIZE} offset $3`;

/** The name's slashes are escaped too, or the browser would resolve `a/../b` to another file. */
function objectPath(bucket: string, name: string): string {
  return `/storage/v1/object/${encodeURIComponent(bucket)}/${encodeURIComponent(name)}`;
}

export function listBuckets(backend: Backend): Promise<Bucket[]> {
  return backend.rows(BUCKETS);
}

export function listFiles(
  backend: Backend,
  bucket: string,
  search: string,
  page: number,
): Promise<StoredFile[]> {
  return backend.rows(FILES, [bucket, search, String(page * PAGE_SIZE)]);
}

export function upload(
  backend: Backend,
  bucket: string,
  file: File,
): Promise<unknown> {
  return backend.fetch("POST", objectPath(bucket, file.name), file);
}

export function remove(
  backend: Backend,
  { bucket, name }: StoredFile,
): Promise<unknown> {
  return backend.fetch("DELETE", objectPath(bucket, name));
}

/** The bytes, without a type: a stored page or SVG must never run as part of the console. */
export async function download(
  backend: Backend,
  { bucket, name }: StoredFile,
): Promise<Blob> {
  const response = await backend.fetch("GET", objectPath(bucket, name));
  return new Blob([await response.blob()], {
    type: "application/octet-stream",
  });
}
