-- A catalogue and a form are meant for all, and events are kept in partitions.
create table products (id serial primary key, seller_id uuid not null references auth.users, name text);
create table enquiries (id serial primary key, email text not null check (email ~ '^[^@]+@[^@]+$'));
create table payments (user_id uuid not null references auth.users, amount integer, day date not null)
  partition by range (day);
create table payments_2030 partition of payments for values from ('2030-01-01') to ('2031-01-01');
alter table products enable row level security;
alter table enquiries enable row level security;
alter table payments enable row level security;
revoke all on payments_2030 from anon, authenticated;
create policy products_read on products for select using (true);
create policy products_edit on products for update using (seller_id = auth.uid());
create policy enquiries_add on enquiries for insert with check (true);
create policy payments_read on payments for select using (user_id = auth.uid());

-- hole: a row is given to another owner
-- finds: public.products update given_away
alter policy products_edit on products with check (true);

-- hole: what a form took in can be read
-- finds: public.enquiries select open_read
create policy enquiries_read on enquiries for select to authenticated using (true);

-- hole: a partition has no row security of its own
-- finds: public.payments_2030 select row_security_off
grant select on payments_2030 to anon, authenticated;
