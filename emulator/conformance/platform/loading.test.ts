// Files as the Supabase CLI writes them, and runs them.
import { expect, test } from "vitest";
import { Workspace, type Files } from "../harness/index.js";

const MOOD = "create type mood as enum ('ok'); create table t (mood mood);";
const USE_NEW_LABEL =
  "alter type mood add value 'good'; insert into t values ('good');";

async function query(files: Files, sql: string) {
  const run = ["sql", "-o", "json", "-c", sql];
  const { stdout, stderr } = await new Workspace(files).run(run);
  return stdout ? JSON.parse(stdout)[0] : stderr;
}

test.each([
  ["is one transaction", USE_NEW_LABEL, expect.stringContaining("55P04")],
  [
    "that asks for no transaction commits each statement",
    `-- pg-delta: transaction=false\r\n${USE_NEW_LABEL} do 'begin commit; end';`,
    { mood: "good" },
  ],
  [
    "with a block of its own commits what is outside it",
    `${USE_NEW_LABEL} begin; commit;`,
    { mood: "good" },
  ],
])("a migration %s", async (_, sql, expected) => {
  const files = { "migrations/1_a.sql": MOOD, "migrations/2_b.sql": sql };
  expect(await query(files, "table t")).toEqual(expected);
});

test("a data dump of a current project loads", async () => {
  const id = "'00000000-0000-4000-8000-000000000001'";
  const seed = `SET session_replication_role = replica;
    SELECT pg_catalog.set_config('search_path', '', false);
    INSERT INTO "auth"."users" ("id") VALUES (${id});
    INSERT INTO "auth"."oauth_clients" ("id", "registration_type", "redirect_uris", "grant_types", "token_endpoint_auth_method")
      VALUES (${id}, 'manual', '', '', 'none');
    INSERT INTO "auth"."oauth_consents" ("id", "user_id", "client_id", "scopes") VALUES (${id}, ${id}, ${id}, 'email');
    INSERT INTO "auth"."one_time_tokens" ("id", "user_id", "token_type", "token_hash", "relates_to", "expires_at")
      VALUES (${id}, ${id}, 'recovery_token', 'x', '', NULL);
    INSERT INTO "storage"."buckets" ("id", "name", "type", "versioning_status", "lifecycle_configuration", "lifecycle_configuration_generation")
      VALUES ('b', 'b', 'STANDARD', 'DISABLED', NULL, NULL);
    INSERT INTO "storage"."objects" ("bucket_id", "name", "archived_at", "is_delete_marker", "is_versioned")
      VALUES ('b', 'a.txt', NULL, false, false);
    SELECT pg_catalog.setval('"auth"."refresh_tokens_id_seq"', 7, true);
    RESET ALL;`;
  const files = { "emulator.toml": "strict = true", "seed.sql": seed };
  const sql = "select scopes, name from auth.oauth_consents, storage.objects";
  expect(await query(files, sql)).toEqual({ scopes: "email", name: "a.txt" });
});

const ROWS = 3000;
/** An INSERT of about 1 MB, a row on each line from the second. */
function longInsert(value: (id: number) => string): string {
  const pad = "x".repeat(300);
  const row = (_: unknown, id: number) => `(${id}, ${value(id)}, '${pad}')`;
  return `insert into t values\n${Array.from({ length: ROWS }, row).join(",\n")};`;
}
const table = (parent: string) =>
  `create table t (id int primary key, parent int ${parent}, pad text);`;

test("a long INSERT loads whole", async () => {
  const files = {
    "migrations/1_t.sql": table(""),
    "seed.sql": longInsert(String),
  };
  const sql =
    "select count(*), count(*) filter (where id = parent) as same from t";
  expect(await query(files, sql)).toEqual({ count: ROWS, same: ROWS });
});

test("a migration with no transaction that leaves a block open is applied once", async () => {
  const workspace = new Workspace({
    "migrations/1_a.sql": "create table t (a int)",
    "migrations/2_b.sql":
      "-- pg-delta: transaction=false\ninsert into t values (1); begin;",
  });
  await (await workspace.serve()).stop();
  expect(await (await workspace.serve()).sql("table t")).toEqual([{ a: 1 }]);
});

test("its error names the row's line", async () => {
  const files = {
    "migrations/1_t.sql": table(""),
    "seed.sql": longInsert((id) => (id === 2500 ? "'many'" : "1")),
  };
  expect(await query(files, "table t")).toContain("seed.sql:2502: invalid");
});

test("it stays whole where a row may refer to a later one", async () => {
  const files = {
    "migrations/1_t.sql": table("references t"),
    "seed.sql": longInsert(() => `${ROWS - 1}`),
  };
  expect(await query(files, "select count(*) from t")).toEqual({ count: ROWS });
});
