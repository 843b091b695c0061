export const ASHA = "a0000000-0000-4000-8000-000000000001";
export const BILAL = "a0000000-0000-4000-8000-000000000002";

/** Tests name lines of this, which starts at line 1. */
const notes = `create table notes (id integer primary key, owner uuid default auth.uid(), size integer default 1, shared boolean default false);
create index on notes (owner);
create table tags (note integer references notes, name text, hidden boolean default false);
alter table notes enable row level security;
alter table tags enable row level security;
create policy own on notes to authenticated using (owner = auth.uid() and size is not null);
create policy shared on notes for select using (shared);
create policy shown on tags for select using (not hidden);
create function grade(size integer) returns text language plpgsql as $$
begin
  if size > 9 then
    return 'large';
  end if;
  return 'small';
end $$;
create function touch() returns trigger language plpgsql as $$ begin return new; end $$;
create trigger touch before update on notes for each row execute function touch();
`;

export const project = {
  "migrations/1_notes.sql": notes,
  "users.toml": [ASHA, BILAL]
    .map((id, at) => `[[user]]\nid = "${id}"\nemail = "${at}@example.com"\n`)
    .join(""),
  "seed.sql": `
    insert into notes values (1, '${ASHA}', 1, false), (2, '${BILAL}', 0, false), (3, '${BILAL}', 1, true);
    insert into tags values (1, 'a', false), (1, 'b', true), (2, 'e', true), (3, 'c', true), (3, 'd', true);
    select grade(1);`,
};
