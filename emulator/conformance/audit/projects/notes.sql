-- Each user has notes of their own, and may publish posts.
create table notes (
  id uuid primary key default gen_random_uuid(),
  user_id uuid not null default auth.uid() references auth.users,
  body text not null check (length(body) < 100),
  language char(2) not null,
  weight numeric(2, 1) not null
);
create table posts (
  id bigint generated always as identity primary key,
  author_id uuid not null references auth.users,
  title text not null,
  status text not null default 'draft' check (status in ('draft', 'published', 'archived')),
  views integer not null default 0
);
alter table notes enable row level security;
alter table posts enable row level security;
create policy notes_all on notes using (user_id = auth.uid());
create policy posts_read on posts for select using (status = 'published');
create policy posts_write on posts using (author_id = auth.uid());

create view note_list with (security_invoker) as select id, body from notes;
create function count_view(post_id bigint) returns void language sql security definer
  as $$ update posts set views = views + 1 where id = post_id $$;

-- hole: row security is off
-- finds: public.posts select row_security_off, public.posts insert row_security_off, public.posts update row_security_off, public.posts delete row_security_off
alter table posts disable row level security;

-- hole: any signed-in user reads
-- finds: public.notes select open_read
create policy listing on notes for select using (auth.uid() is not null);

-- hole: drafts are shown
-- finds: public.posts select open_read
alter policy posts_read on posts using (status <> 'archived');

-- hole: a row is added in another's name
-- finds: public.notes insert forged_owner
create policy adding on notes for insert to authenticated with check (true);

-- hole: what is published can be deleted
-- finds: public.posts delete open_write
create policy removing on posts for delete to authenticated using (true);

-- hole: a policy trusts user_metadata
-- finds: public.notes select user_metadata
create policy support on notes for select using (auth.jwt() -> 'user_metadata' ->> 'role' = 'support');

-- hole: a policy trusts a header
-- finds: public.notes select request_header
create policy syncing on notes for select
  using (user_id::text = current_setting('request.headers', true)::json ->> 'x-user-id');

-- hole: a view runs as its owner
-- finds: public.note_list select definer_view
alter view note_list reset (security_invoker);
revoke insert, update, delete on note_list from anon, authenticated;

-- hole: a materialized view is exposed
-- finds: public.note_index select materialized_view
create materialized view note_index as select id, body from notes;

-- hole: a function's check passes a visitor, whose id is null
-- finds: public.clear_note execute definer_function
create function clear_note(note_id uuid) returns void language plpgsql security definer as $$
begin
  if (select user_id from notes where id = note_id) <> auth.uid() then raise 'Not yours'; end if;
  update notes set body = '' where id = note_id;
end $$;

-- hole: a function copies anyone's row
-- finds: public.copy_note execute definer_function
create function copy_note(note_id uuid) returns void language sql security definer
  as $$ insert into notes (body, language, weight) select body, language, weight from notes where id = note_id $$;

-- hole: a function pastes text into its query
-- finds: public.find_notes execute definer_function
create function find_notes(query text) returns setof notes language plpgsql security definer as $$
begin
  return query execute 'select * from notes where user_id = auth.uid() and body = ''' || query || '''';
end $$;
