import { expect } from "vitest";
import { testOn } from "../harness/index.js";

const test = testOn({
  "config.toml": "[storage.buckets.files]",
  "migrations/1_notes.sql": `create table notes (id int primary key, owner uuid);
    alter table notes enable row level security;
    create policy "own notes" on notes to authenticated using (owner = auth.uid());
    insert into notes values (1, null);

    create table closed (id int);
    alter table closed enable row level security;
    insert into closed values (1);

    create table secrets (id int);
    revoke all on secrets from anon, authenticated;

    create function public.refuse() returns trigger language plpgsql as $$
    begin
      if new.email like 'bad%' then insert into public.profiles values (new.id); end if;
      return new;
    end $$;
    create trigger refuse after insert on auth.users for each row execute function public.refuse();`,
});

const policy = [
  "notes",
  "authenticated",
  '"own notes"',
  "migrations/1_notes.sql:3",
];

const cases = {
  "a refused insert": [
    (client) => client.from("notes").insert({ id: 2 }),
    policy,
  ],
  "an empty read": [(client) => client.from("notes").select(), policy],
  "an empty single()": [
    (client) => client.from("notes").select().eq("id", 1).single(),
    policy,
  ],
  "an update that touched nothing": [
    (client) => client.from("notes").update({ id: 3 }).eq("id", 1),
    policy,
  ],
  "a delete that touched nothing": [
    (client) => client.from("notes").delete().eq("id", 1),
    policy,
  ],
  "a table without policies": [
    (client) => client.from("closed").select(),
    ["closed", "authenticated", /no .*polic/i],
  ],
  "a missing grant": [
    (client) => client.from("secrets").select(),
    [/grant select on .*secrets to authenticated/i],
  ],
  "a refused upload": [
    (client) => client.storage.from("files").upload("a", "a"),
    ["objects", "authenticated", /no .*polic/i],
  ],
  "a failing sign-up trigger": [
    (client) =>
      client.auth.signUp({ email: "bad@example.com", password: "password" }),
    ['relation "public.profiles" does not exist', "refuse"],
  ],
} as const;

for (const [name, [act, wanted]] of Object.entries(cases)) {
  test(`the log and the terminal explain ${name}`, async ({
    emulator,
    sandbox,
  }) => {
    await act(await sandbox.as(await sandbox.createUser()));
    const [{ notes }] = await sandbox.requests();
    for (const part of wanted) expect(notes.join("\n")).toMatch(part);
    await expect.poll(emulator.output).toContain(notes[0].split("\n")[0]);
  });
}

test("a read that is simply empty, or that succeeds, gets no note", async ({
  sandbox,
}) => {
  const user = await sandbox.createUser();
  const client = await sandbox.as(user);
  await client.from("notes").select().eq("id", 99);
  await client.from("notes").insert({ id: 2, owner: user.id });
  await client.from("notes").select();
  expect((await sandbox.requests()).flatMap(({ notes }) => notes)).toEqual([]);
});

test("a look for hidden rows that takes long is in the log all the same", async ({
  sandbox,
}) => {
  await sandbox.sql(`create function slowly(closed) returns int language sql stable
    as 'select $1.id from pg_sleep(0.003)'`);
  const notesAfter = async (id: number) => {
    await sandbox.anon().from("closed").select().eq("slowly", id);
    return (await sandbox.requests())[0]?.notes.join();
  };
  expect(await notesAfter(1)).toContain("hid the matching rows");
  expect(await notesAfter(2)).toBe("");
});
