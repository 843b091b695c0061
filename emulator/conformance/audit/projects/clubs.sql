-- Anyone may found a club or ask to join one, and friends see each other's routes.
create table clubs (id serial primary key, founder uuid not null references auth.users);
create table club_users (
  club_id integer references clubs,
  user_id uuid references auth.users,
  is_admin boolean not null default false,
  status text not null default 'pending' check (status in ('pending', 'active')),
  primary key (club_id, user_id)
);
create table dues (id serial primary key, club_id integer not null references clubs, paid_at timestamptz);
create table routes (
  id serial primary key,
  user_id uuid not null references auth.users,
  audience text not null default 'private' check (audience in ('private', 'friends', 'public'))
);
create table friendships (
  asker uuid references auth.users,
  asked uuid references auth.users check (asked <> asker),
  accepted boolean not null default false,
  primary key (asker, asked)
);
create function found() returns trigger language plpgsql security definer
  as $$ begin insert into club_users values (new.id, new.founder, true, 'active'); return new; end $$;
create trigger found after insert on clubs for each row execute function found();
create function runs(club integer) returns boolean language sql stable security definer as $$
  select exists (select from club_users where club_id = club and user_id = auth.uid() and is_admin)
$$;
alter table clubs enable row level security;
alter table club_users enable row level security;
alter table dues enable row level security;
alter table routes enable row level security;
alter table friendships enable row level security;
create policy users_read on club_users for select using (user_id = auth.uid() or runs(club_id));
create policy users_ask on club_users for insert
  with check (user_id = auth.uid() and status = 'pending' and not is_admin);
create policy dues_read on dues for select using (runs(club_id));
create policy routes_read on routes for select using (
  audience = 'public'
  or audience = 'friends' and user_id in (select asked from friendships where asker = auth.uid() and accepted)
);
create policy friends_read on friendships for select using (auth.uid() in (asker, asked));
create policy friends_ask on friendships for insert with check (asker = auth.uid() and not accepted);

-- hole: the founder of any club reads
-- finds: public.dues select open_read
create policy treasury on dues for select
  using (exists (select from club_users where user_id = auth.uid() and is_admin));

-- hole: a function sets a date in anyone's row
-- finds: public.settle execute definer_function
create function settle(due integer) returns void language sql security definer
  as $$ update dues set paid_at = now() where id = due $$;

-- hole: what is for friends is shown to all
-- finds: public.routes select open_read
alter policy routes_read on routes using (audience <> 'private');

-- hole: a request is accepted by its sender
-- finds: public.friendships update self_join accepted
create policy friends_answer on friendships for update using (auth.uid() in (asker, asked));
revoke update on friendships from anon, authenticated;
grant update (accepted) on friendships to authenticated;

-- hole: a function deletes any account
-- finds: public.forget execute definer_function
create function forget(user_id uuid) returns void language sql security definer
  as $$ delete from auth.users where id = user_id $$;
