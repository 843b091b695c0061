create table notes (body text primary key, owner uuid default auth.uid());
alter table notes enable row level security;
create policy own on notes using (owner is not distinct from auth.uid());
