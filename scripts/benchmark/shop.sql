-- The data of the query benchmark: `:rows` orders, with as many items and a tenth as many customers.
-- It reads no clock and no random number, so two databases get the same rows.
create extension if not exists pg_trgm;
create extension if not exists vector;
create extension if not exists btree_gist;

create function pick(seed bigint, salt int, choices int) returns int language sql immutable
return ((seed * 7919 + salt * 104729) % 1000003 * ((seed * 31 + salt) % 999983) % 2147483647 % choices)::int;

create function word(n int) returns text language sql immutable
return substr('bdfgklmnprtv', n % 12 + 1, 1) || substr('aiou', n / 12 % 4 + 1, 1)
  || substr('bdfgklmnprtv', n / 48 % 12 + 1, 1) || substr('aiou', n / 576 % 4 + 1, 1)
  || substr('kmprt', n / 2304 % 5 + 1, 1);

create table regions (id int primary key, name text not null);
create table customers (
  id int primary key,
  region_id int not null references regions,
  email text not null unique,
  name text not null
);
create table products (id int primary key, category text not null, price numeric(8, 2) not null);
create table orders (
  id bigint primary key,
  customer_id int not null references customers,
  status text not null,
  total numeric(10, 2) not null,
  created_at timestamptz not null,
  shipped_at timestamptz,
  coupon int,
  note text not null,
  tags text[] not null,
  details jsonb not null
);
create table items (
  id bigint primary key,
  order_id bigint not null references orders,
  product_id int not null references products,
  quantity int not null
);
create table passages (id int primary key, embedding vector(64) not null);

insert into regions select n, 'region ' || n from generate_series(1, 20) n;
insert into customers
select n, pick(n, 1, 20) + 1, word(n) || n || '@example.com', word(pick(n, 2, 9000))
from generate_series(1, :rows / 10) n;
insert into products
select n, 'category ' || n % 40, (pick(n, 3, 90000) + 100) / 100.0 from generate_series(1, 2000) n;
insert into orders
select
  n, pick(n, 4, :rows / 10) + 1,
  case when n % 200 = 0 then 'open' when n % 10 = 0 then 'returned' when n % 3 = 0 then 'paid' else 'shipped' end,
  pick(n, 5, 500000) / 100.0,
  timestamptz '2024-01-01 00:00+00' + (n / 2) * interval '1 minute',
  case when n % 500 <> 0 then timestamptz '2024-01-02 00:00+00' + pick(n, 6, :rows) * interval '30 seconds' end,
  case when n % 4 = 0 then pick(n, 7, :rows / 50) end,
  word(pick(n, 8, 300)) || ' ' || word(pick(n, 9, 3000)) || ' ' || word(pick(n, 10, 11000)) || ' for delivery',
  array['t' || pick(n, 11, 20), 'u' || pick(n, 12, 2000)],
  jsonb_build_object('channel', 'c' || pick(n, 13, 5), 'campaign', pick(n, 14, 1000), 'gift', n % 7 = 0)
from generate_series(1, :rows) n;
insert into items
select n, pick(n, 15, :rows) + 1, pick(n, 16, 2000) + 1, pick(n, 17, 5) + 1 from generate_series(1, :rows) n;
insert into passages
select n, array(select (sin(n % 97 * d) + sin(n * 0.37 + d * d) / 2)::real from generate_series(1, 64) d)::vector
from generate_series(1, :rows / 20) n;

create index on customers (region_id);
create index on customers (email text_pattern_ops);
create index on orders (customer_id);
create index on orders (created_at);
create index on orders (shipped_at desc nulls last);
create index on orders (coupon);
create index on orders (id) where status = 'open';
create index on orders using gin (to_tsvector('english', note));
create index on orders using gin (note gin_trgm_ops);
create index on orders using gin (tags);
create index on orders using gin (details);
create index on items (order_id);
create index on items (product_id);
create index on passages using hnsw (embedding vector_l2_ops);

create function sum_by_loop() returns numeric language plpgsql as $$
declare
  each_order record;
  result numeric := 0;
begin
  for each_order in select status, total from orders loop
    if each_order.status <> 'returned' then
      result := result + each_order.total;
    end if;
  end loop;
  return result;
end $$;
