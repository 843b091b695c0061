-- Each user's profile says which firm they are in, and at what rank.
create table firms (id bigint generated always as identity primary key, name text not null);
create table profiles (
  id uuid primary key references auth.users,
  firm_id bigint references firms,
  role text not null default 'user' check (role in ('user', 'admin')),
  name text
);
create table contracts (id serial primary key, firm_id bigint not null references firms, terms text);
create table salaries (id serial primary key, firm_id bigint not null references firms, amount integer);
create function sign_up() returns trigger language plpgsql security definer as $$
begin
  insert into public.profiles (id, name) values (new.id, new.raw_user_meta_data ->> 'name');
  return new;
end $$;
create trigger sign_up after insert on auth.users for each row execute function sign_up();
create function runs(firm bigint) returns boolean language sql stable security definer
  as $$ select exists (select from profiles where id = auth.uid() and firm_id = firm and role = 'admin') $$;

alter table firms enable row level security;
alter table profiles enable row level security;
alter table contracts enable row level security;
alter table salaries enable row level security;
create policy firms_read on firms for select using (runs(id));
create policy profiles_read on profiles for select using (id = auth.uid());
create policy profiles_edit on profiles for update using (id = auth.uid());
revoke update on profiles from anon, authenticated;
grant update (name) on profiles to authenticated;
create policy contracts_read on contracts for select
  using (runs(firm_id) or firm_id = (select firm_id from profiles where id = auth.uid()));
create policy salaries_read on salaries for select using (runs(firm_id));

-- hole: a user changes the column that says whose they are
-- finds: public.profiles update self_join firm_id
grant update (firm_id) on profiles to authenticated;

-- hole: the admin of one firm reads another's
-- finds: public.contracts select foreign_rank
create policy overseeing on contracts for select
  using (exists (select from profiles where id = auth.uid() and role = 'admin'));

-- hole: a user chooses their firm as they sign up
-- finds: public.profiles insert user_metadata
create or replace function sign_up() returns trigger language plpgsql security definer as $$
begin
  insert into public.profiles (id, firm_id) values (new.id, (new.raw_user_meta_data ->> 'firm_id')::bigint);
  return new;
end $$;
