-- Teams share invoices, and their admins choose the members.
create table teams (id uuid primary key default gen_random_uuid(), name text not null);
create table members (
  team_id uuid references teams on delete cascade,
  user_id uuid references auth.users,
  role text not null default 'member' check (role in ('admin', 'member')),
  removed_at timestamptz,
  primary key (team_id, user_id)
);
create table invoices (
  id uuid primary key default gen_random_uuid(),
  team_id uuid not null references teams on delete cascade,
  amount integer not null check (amount > 0),
  state text not null default 'draft' check (state in ('draft', 'paid'))
);
create function role_in(team uuid) returns text language sql stable security definer as $$
  select role from members where team_id = team and user_id = auth.uid() and removed_at is null
$$;
alter table teams enable row level security;
alter table members enable row level security;
alter table invoices enable row level security;
create policy teams_read on teams for select using (role_in(id) is not null);
create policy members_read on members for select using (role_in(team_id) is not null);
create policy members_write on members using (role_in(team_id) = 'admin');
create policy invoices_read on invoices for select using (role_in(team_id) is not null);

create function void_invoice(p_team uuid, p_invoice uuid) returns void language sql security definer
  as $$ delete from invoices where id = p_invoice and team_id = p_team and role_in(p_team) = 'admin' $$;

-- hole: a subquery compares a column with itself
-- finds: public.invoices select open_read
alter policy invoices_read on invoices
  using (exists (select from members m where m.team_id = team_id and m.user_id = auth.uid()));

-- hole: a row is added to another team
-- finds: public.invoices insert foreign_parent
create policy adding on invoices for insert with check (auth.uid() is not null);

-- hole: anyone joins a team
-- finds: public.members insert self_join
create policy joining on members for insert with check (user_id = auth.uid());

-- hole: a member raises their own rank
-- finds: public.members update self_promotion role
create policy editing on members for update using (user_id = auth.uid() and role_in(team_id) is not null);

-- hole: a member removes the admin
-- finds: public.members delete low_rank
create policy leaving on members for delete using (role_in(team_id) is not null);

-- hole: a removed member still reads
-- finds: public.invoices select former_member
create or replace function role_in(team uuid) returns text language sql stable security definer
  as $$ select role from members where team_id = team and user_id = auth.uid() $$;

-- hole: a function checks one id and acts on another
-- finds: public.void_invoice execute definer_function
create or replace function void_invoice(p_team uuid, p_invoice uuid) returns void language sql
  security definer as $$ delete from invoices where id = p_invoice and role_in(p_team) = 'admin' $$;

-- hole: a function sums any team's rows in one state
-- finds: public.takings execute definer_function
create function takings(p_team uuid) returns bigint language sql stable security definer
  as $$ select sum(amount) from invoices where team_id = p_team and state = 'paid' $$;

-- hole: a function counts any team's rows
-- finds: public.invoice_count execute definer_function
create function invoice_count(p_team uuid) returns bigint language sql stable security definer
  as $$ select count(*) from invoices where team_id = p_team $$;

-- hole: a function lets a member choose their rank
-- finds: public.set_role execute self_promotion
create function set_role(p_team uuid, p_role text) returns void language sql security definer
  as $$ update members set role = p_role where team_id = p_team and user_id = auth.uid() $$;
