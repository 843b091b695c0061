-- Secrets need a second factor, and each user's files are in a folder of their own.
create table secrets (id serial primary key, user_id uuid not null references auth.users, value text);
alter table secrets enable row level security;
create policy secrets_all on secrets using (user_id = auth.uid());
create policy second_factor on secrets as restrictive using (auth.jwt() ->> 'aal' = 'aal2');

insert into storage.buckets (id, name, public) values ('avatars', 'avatars', true), ('scans', 'scans', false);
create policy folders on storage.objects to authenticated
  using ((storage.foldername(name))[1] = auth.uid()::text);

-- hole: the policy for the second factor is permissive
-- finds: public.secrets select second_factor, public.secrets insert second_factor, public.secrets update second_factor, public.secrets delete second_factor
drop policy second_factor on secrets;
create policy second_factor on secrets using (user_id = auth.uid() and auth.jwt() ->> 'aal' = 'aal2');

-- hole: a function skips the second factor
-- finds: public.my_secrets execute second_factor
create function my_secrets() returns setof secrets language sql security definer
  as $$ select * from secrets where user_id = auth.uid() $$;

-- hole: a history skips the second factor
-- finds: public.history select second_factor
create table history (user_id uuid not null references auth.users, entry jsonb);
alter table history enable row level security;
create policy history_read on history for select using (user_id = auth.uid());
create function remember() returns trigger language plpgsql security definer
  as $$ begin insert into history values (new.user_id, to_jsonb(new)); return new; end $$;
create trigger remember after insert on secrets for each row execute function remember();

-- hole: a private bucket is public
-- finds: bucket:scans select public_bucket
update storage.buckets set public = true where id = 'scans';

-- hole: any user reads a bucket
-- finds: bucket:scans select open_read
create policy reading on storage.objects for select to authenticated using (bucket_id = 'scans');

-- hole: a file is put in another's folder
-- finds: bucket:avatars insert forged_owner
create policy uploading on storage.objects for insert to authenticated with check (bucket_id = 'avatars');
