-- Newest first
select * from orders order by created_at desc, id limit 50;

-- Keyset page
select * from orders where (created_at, id) < ('2024-01-20 00:00+00', 54721)
order by created_at desc, id desc limit 50;

-- Page by offset
select id, total from orders order by id limit 50 offset 5000;

-- By name
select id, email from customers order by email limit 20;

-- `max(id)`
select max(id) from orders;

-- `DESC NULLS LAST`
select id, shipped_at from orders order by shipped_at desc nulls last, id limit 50;

-- `IS NULL`
select count(*), sum(total) from orders where shipped_at is null;

-- Partial index
select id, total from orders where status = 'open' order by id limit 100;

-- `LIKE 'abc%'`
select id, email from customers where email like 'bika%' order by id;

-- A week's range
select count(*), sum(total) from orders where created_at between '2024-01-10' and '2024-01-17';

-- OR of two indexes
select id, total from orders where customer_id = 77 or coupon = 78 order by id;

-- Full-text search
select id, note from orders
where to_tsvector('english', note) @@ websearch_to_tsquery('english', 'kilik') order by id limit 50;

-- Trigram search
select id, note from orders where note ilike '%ulomp%' or note ilike '%kilum%' order by id limit 50;

-- `jsonb @>`
select count(*), sum(total) from orders where details @> '{"campaign": 7, "channel": "c2"}';

-- Array `@>`
select count(*), sum(total) from orders where tags @> '{u77}';

-- Nearest vectors
select id from passages
order by embedding <-> (select embedding from passages where id = 1234) limit 10;

-- Five joins, one selective filter
select o.id, r.name, p.category, i.quantity
from items i join orders o on o.id = i.order_id join products p on p.id = i.product_id
  join customers c on c.id = o.customer_id join regions r on r.id = c.region_id
where c.email = word(77) || '77@example.com' order by i.id;

-- Five joins, all rows
select r.name, p.category, sum(i.quantity * p.price)
from items i join orders o on o.id = i.order_id join products p on p.id = i.product_id
  join customers c on c.id = o.customer_id join regions r on r.id = c.region_id
group by 1, 2 order by 1, 2;

-- `EXISTS`
select count(*) from customers c
where exists (select from orders o where o.customer_id = c.id and o.status = 'open');

-- `NOT EXISTS`
select count(*) from orders o where not exists (select from items i where i.order_id = o.id);

-- Latest three of each, lateral
select c.id, o.id from customers c,
  lateral (select id from orders where customer_id = c.id order by created_at desc, id limit 3) o
where c.id <= 200 order by 1, 2;

-- Nested JSON
select json_agg(json_build_object('id', o.id, 'items',
  (select json_agg(i.quantity order by i.id) from items i where i.order_id = o.id)) order by o.id)
from orders o where o.customer_id between 100 and 120;

-- Top rows, no index
select id, total from orders order by total desc, id limit 20;

-- Filter, no index
select count(*) from orders where total > 4000 and status <> 'paid';

-- `count(*)`
select count(*) from orders;

-- `count(distinct)`
select count(distinct product_id) from items;

-- `group by`, few groups
select status, count(*), sum(total), round(avg(total), 4) from orders group by 1 order by 1;

-- `group by`, many groups
select customer_id, sum(total) from orders group by 1 order by 2 desc, 1 limit 10;

-- `group by` month
select date_trunc('month', created_at), count(*) from orders group by 1 order by 1;

-- `DISTINCT ON`
select sum(id) from (
  select distinct on (customer_id) id from orders order by customer_id, created_at desc, id
) latest;

-- Window
select count(*), sum(total) from (
  select total, rank() over (partition by customer_id order by total desc) as place from orders
) ranked where place = 1;

-- PL/pgSQL loop over the rows
select sum_by_loop();
