create table notes (
  id bigint generated always as identity primary key,
  owner uuid default auth.uid(),
  body text check (body <> 'forbidden'),
  done boolean not null default false
);
alter table notes enable row level security;
create policy "Own notes" on notes to authenticated using (owner = auth.uid());
alter publication supabase_realtime add table notes;
