create table notes (
  id serial primary key,
  owner uuid not null,
  title text not null,
  amount integer not null
);
create index notes_by_owner on notes (owner);

create table comments (
  id serial primary key,
  note_id integer not null references notes (id) on delete cascade,
  owner uuid not null,
  body text not null
);
create index comments_by_note on comments (note_id);

alter table notes enable row level security;
alter table comments enable row level security;
create policy own_notes on notes for all to authenticated
  using (owner = auth.uid()) with check (owner = auth.uid());
create policy own_comments on comments for all to authenticated
  using (owner = auth.uid()) with check (owner = auth.uid());
