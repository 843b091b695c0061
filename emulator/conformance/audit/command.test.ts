import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { testOn, Workspace, type Files } from "../harness/index.js";
import { holesIn, type Report } from "./report.js";

const migration = `create table notes (id serial primary key, user_id uuid references auth.users, body text);
alter table notes enable row level security;
create policy "Owners write" on notes using (user_id = auth.uid());
create policy "Users read their notes" on notes for select to authenticated using (true);
create table tags (name text primary key);
alter table tags enable row level security;
create policy "Anyone reads" on tags for select using (true);
create table riddles (answer text not null check (md5(answer) = 'impossible'));
alter table riddles enable row level security;`;
const project: Files = { "migrations/1_notes.sql": migration };

test("a hole fails the command, and is shown with its place, call and fix", async () => {
  const { code, stdout } = await new Workspace(project).run(["audit"]);
  expect(stdout).toMatchInlineSnapshot(`
    "hole public.notes: Another user read the owner's row. The policy's name says that only some may.
      at   migrations/1_notes.sql:4, policy "Users read their notes"
      call await supabase.from("notes").select().eq("id", 1)
      fix  Limit the policy: using (user_id = (select auth.uid())).
      id   public.notes select open_read

    Public, as seems meant
      public.tags: A visitor read a row.

    Not tried
      public.riddles: No row could be made: new row for relation "riddles" violates check constraint "riddles_answer_check".

    1 hole in 3 tables and buckets. To accept one, add its id to \`accept\` under [audit] in emulator.toml.
    "
  `);
  expect(code).toBe(1);
});

test("an accepted finding fails nothing, and one that is gone is named", async () => {
  const workspace = new Workspace({
    ...project,
    "emulator.toml": `[audit]\naccept = [" Public.Notes  select open_read", "public.gone"]`,
  });
  const { code, stdout } = await workspace.run(["audit", "--json"]);
  const report: Report = JSON.parse(stdout);
  expect(holesIn(report)).toMatchObject([
    {
      kind: "open_read",
      object: "public.notes",
      role: "authenticated",
      action: "select",
      file: "migrations/1_notes.sql",
      line: 4,
      accepted: true,
    },
  ]);
  expect(report.notes).toEqual([
    `emulator.toml accepts "public.gone", which was not found.`,
  ]);
  expect(code).toBe(0);
});

test("a token hook that fails is listed, and the rest is still tried", async () => {
  const workspace = new Workspace({
    ...project,
    "config.toml": `[auth.hook.custom_access_token]\nenabled = true\nuri = "pg-functions://postgres/public/missing"`,
  });
  const report: Report = JSON.parse(
    (await workspace.run(["audit", "--json"])).stdout,
  );
  expect(report.untried.map(({ object }) => object)).toContain(
    "hook:custom_access_token",
  );
  expect(holesIn(report)).toHaveLength(1);
});

testOn(project)(
  "the route gives the grid, and leaves its sandbox as it was",
  async ({ sandbox }) => {
    await sandbox.sql(`
    drop policy "Users read their notes" on notes;
    create policy "Anyone deletes" on notes for delete using (true)`);
    const report = await sandbox.control<Report>("POST", "/audit");
    const all = (access: string) => ({
      select: access,
      insert: access,
      update: access,
      delete: access,
    });
    expect(report.grid).toContainEqual({
      object: "public.notes",
      visitor: all("refused"),
      other_user: all("refused"),
      owner: all("allowed"),
    });
    expect(report.notes).toEqual([
      expect.stringContaining(`"Anyone deletes" lets any user delete`),
    ]);
    expect(await sandbox.sql("select id from auth.users")).toEqual([]);
  },
);

test(
  "the demo has no hole, and nothing of it goes untried",
  { timeout: 90_000 },
  async () => {
    const demo = new URL("../../../fixtures/portfolio", import.meta.url);
    const args = ["audit", "--json", "--project", fileURLToPath(demo)];
    const { code, stdout } = await new Workspace().run(args);
    const report: Report = JSON.parse(stdout);
    expect([holesIn(report), report.untried, code]).toEqual([[], [], 0]);
  },
);
