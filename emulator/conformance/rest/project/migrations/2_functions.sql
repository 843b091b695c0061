create function add(a int, b int default 10) returns int
  language sql immutable as 'select a + b';

create function total(variadic amounts numeric[]) returns numeric
  language sql immutable as 'select sum(amount) from unnest(amounts) amount';

create function echo(jsonb) returns jsonb language sql immutable as 'select $1';

create function shout(text) returns text language sql immutable as 'select upper($1)';

create function describe(id int) returns text language sql as $$ select 'number' $$;
create function describe(id text) returns text language sql as $$ select 'text' $$;
create function describe(id int, loud boolean) returns text language sql as $$ select 'pair' $$;

create function count_to(last int) returns setof int
  language sql immutable as 'select generate_series(1, last)';

create function split(amount int, out half int, out rest int)
  language sql immutable as 'select amount / 2, amount % 2';

create function books_under(most numeric) returns setof books
  language sql stable as 'select * from books where price < most';

create function sales() returns table (binding binding, copies bigint)
  language sql stable as 'select binding, count(*) from books group by binding';

create function discount(amount numeric) returns setof books
  language sql as 'update books set price = price - amount where in_print returning *';

create function add_shelf(id int) returns void
  language sql as $$ insert into shelves values (id, 'New') $$;

create function clear_numbers() returns void language sql as 'delete from numbers';

create function caption(books) returns text
  language sql immutable as $$ select $1.title || ' at ' || $1.price $$;

create function dearest_book(authors) returns setof books rows 1
  language sql stable as 'select * from books where author_id = $1.id order by price desc limit 1';

create function about_request() returns json language sql stable as $$
  select json_build_object(
    'role', current_user,
    'claimed', auth.jwt() ->> 'role',
    'method', current_setting('request.method'),
    'path', current_setting('request.path'),
    'shop', current_setting('request.headers')::json ->> 'x-shop',
    'basket', current_setting('request.cookies')::json ->> 'basket'
  )
$$;

create function respond(status text, headers text) returns text language plpgsql as $$
begin
  perform set_config('response.status', status, true);
  perform set_config('response.headers', headers, true);
  return 'done';
end
$$;

create function fail(code text, message text, detail text) returns void language plpgsql as $$
begin
  insert into shelves values (99, 'Undone');
  raise using errcode = code, message = message, detail = detail, hint = 'Try again';
end
$$;

create domain "text/html" as text;
create function banner() returns "text/html" language sql stable as $$ select '<h1>Books</h1>' $$;
