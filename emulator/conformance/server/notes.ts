// The project that most tests here share: notes and files that only their owner sees.
import type { SupabaseClient } from "@supabase/supabase-js";
import type { Backend } from "supabase-emulator";

export const project = new URL("./notes", import.meta.url);
export const ada = { email: "ada@example.com", password: "ada-password" };
export const bob = { email: "bob@example.com", password: "bob-password" };

export async function bodies(backend: Backend) {
  const rows = await backend.sql("select body from notes order by id");
  return rows.map((row) => row.body);
}

export function addNote(backend: Backend, body: string) {
  return backend.sql("insert into notes (body) values ($1)", [body], {
    as: ada.email,
  });
}

/** Collects the bodies of the notes that a client hears being inserted. */
export async function hearNotes(client: SupabaseClient) {
  const heard: string[] = [];
  await new Promise((ready) => {
    client
      .channel("notes")
      .on(
        "postgres_changes",
        { event: "INSERT", schema: "public", table: "notes" },
        (change) => heard.push(change.new.body),
      )
      .on("system", {}, ready)
      .subscribe();
  });
  return heard;
}
