-- Each family of assertions, passing and failing. assertions.tap is what pgTAP 1.3.3 prints for
-- this on PostgreSQL 17, with: psql -XAtq -v ON_ERROR_STOP=1 -f assertions.sql
begin;
select no_plan();

create schema shop;
create type shop.state as enum ('new', 'paid');
create domain shop.price as numeric check (value > 0);
create table shop.items (id integer primary key, name varchar(20) not null unique default 'none');
create table shop.orders (
  id serial primary key,
  item integer references shop.items,
  made timestamptz default now() check (made > '2000-01-01')
);
create index orders_item on shop.orders (item, (id + 1));
create view shop.names as select name from shop.items;
create function shop.total(integer, text[]) returns setof bigint language sql stable security definer
as 'select 1::bigint';
create function shop.touch() returns trigger language plpgsql as 'begin return new; end';
create trigger touch before update on shop.orders for each row execute function shop.touch();
create policy own on shop.orders for update to authenticated using (true);
grant usage on schema shop to anon;
grant select, update (name) on shop.items to anon;
insert into shop.items values (1, 'pen'), (2, 'ink');
prepare above(integer) as select id from shop.items where id > $1 order by id;
prepare names as select name from shop.items;

-- Values
select ok(true), ok(null, E'two\nlines');
select is(1, 2, 'is'), isnt(null::text, null), is(array[1], array[1]);
select matches('abc'::text, '^b'), unialike('abc'::text, 'A%'), cmp_ok(2, '<', 1), isa_ok(1, 'text');
select todo('later', 2);
select fail('known');
select pass();
select skip('not here', 2);
select todo_start('outer');
select fail();
select todo_end();

-- Exceptions
select throws_ok('select 1/0', '22012'), throws_ok('select 1/0', 'division by zero', 'about');
select throws_ok('select 1/0', '23505', 'other'), throws_ok('select 1'), throws_ok('select 1/0', 22012);
select throws_like('select 1/0', '%one%'), throws_imatching('select 1/0', 'ZERO'), throws_like('names', '%');
select lives_ok($$insert into shop.items values (3, 'pad')$$);

-- Results
select results_eq('execute above(1)', array[2, 3]), results_eq('execute above(2)', 'values (3), (4)');
select results_eq('select 1', 'select 1::bigint'), results_ne('select 1', 'select 2');
select set_eq('names', array['pen', 'ink', 'pad', 'pad']), bag_eq('select 1', 'values (1), (1)');
select set_eq('execute above(2)', 'select 4'), set_eq('select 1', $$select 1, 'a'::text$$);
select set_has('values (1), (2)', 'select 2'), set_hasnt('values (1), (2)', 'select 2'), bag_ne('select 1', 'select 1');
select is_empty('execute above(2)'), isnt_empty('names');
select row_eq('select * from shop.items where id = 1', row(1, 'ink')::shop.items);

-- Objects. With two strings, the second is a description.
select has_table('shop', 'items'), has_table('shop'::name, 'items'::name), hasnt_view('shop', 'names', 'view');
select has_schema('shop'), has_enum('shop', 'state', 'enum'), has_role('nobody'), has_extension('pgtap');
select tables_are('shop', array['items', 'Lost']), functions_are('shop', array['total', 'touch']);
select columns_are('shop', 'items', array['id']), enum_has_labels('shop', 'state', array['paid', 'new']);
select domain_type_is('shop', 'price', 'numeric', 'domain'), types_are('shop', array['price']);

-- Tables
select has_column('shop', 'items', 'name'), has_column('shop', 'items', 'name', 'column');
select col_not_null('shop', 'items', 'name', 'not null'), col_is_null('shop', 'items', 'lost', 'null');
select col_type_is('shop', 'items', 'name', 'varchar(20)', 'type'), col_type_is('shop', 'items', 'id', 'int8', 'type');
select col_default_is('shop', 'items', 'name', 'none', 'default'), col_default_is('shop', 'orders', 'made', 'now()', 'call');
select col_is_pk('shop', 'items', 'name', 'key'), col_is_fk('shop', 'orders', 'id', 'foreign'), has_pk('shop', 'items', 'key');
select col_is_unique('shop', 'items', array['id']), col_has_check('shop', 'orders', 'made', 'check');
select fk_ok('shop', 'orders', 'item', 'shop', 'items', 'name');
select has_index('shop', 'orders', 'orders_item', array['item', '(id + 1)']), has_index('shop', 'orders', 'orders_item', 'index');
select is_indexed('shop', 'orders', array['item']), index_is_unique('shop', 'orders', 'orders_item');
select has_trigger('shop', 'orders', 'touch', 'trigger'), trigger_is('shop', 'orders', 'touch', 'shop', 'other');

-- Ancestry and tablespaces
create table shop.sales (year integer, month integer) partition by list (year);
create table shop.recent partition of shop.sales default partition by list (month);
create table shop.latest partition of shop.recent default;
select is_ancestor_of('shop', 'sales', 'shop', 'latest'::name), is_ancestor_of('shop', 'sales', 'shop', 'latest', 1);
select is_descendent_of('shop', 'latest', 'shop', 'sales', 2), isnt_descendent_of('shop', 'recent', 'shop', 'sales', 'kin');
select isnt_ancestor_of('sales', 'latest'), is_descendent_of('sales', 'latest', 1);
select has_tablespace('pg_global'), hasnt_tablespace('pg_default', 'none'), has_tablespace('pg_default', '/data', 'place');
select tablespaces_are(array['pg_default', 'fast']), tablespace_owner_is('fast', 'anon');

-- Functions
select has_function('shop', 'total', array['int4', 'text[]']), has_function('shop', 'total', array['text']);
select function_returns('shop', 'total', array['integer', 'text[]'], 'setof int8'), volatility_is('shop', 'total', 'i', 'volatility');
select is_definer('shop', 'total', 'definer'), isnt_definer('shop', 'lost', 'invoker'), can('shop', array['total', 'lost']);

-- Privileges and policies
select table_privs_are('shop', 'items', 'anon', array['select', 'DELETE']), table_privs_are('shop', 'items', 'nobody', '{}'::name[]);
select column_privs_are('shop', 'items', 'name', 'anon', array['SELECT']), schema_privs_are('shop', 'anon', array['USAGE']);
select function_privs_are('shop', 'total', array['integer', 'text[]'], 'anon', '{}'::name[]);
select table_owner_is('shop', 'items', 'anon', 'owner'), is_member_of('anon', 'authenticator'::name), isnt_superuser('postgres');
select policies_are('shop', 'orders', array['own']), policy_roles_are('shop', 'orders', 'own', array['anon']);
select policy_cmd_is('shop', 'orders', 'own'::name, 'select');
set local role anon;
select throws_ok('delete from shop.items', '42501'), results_eq('select count(*) from shop.items', array[3::bigint]);
reset role;

select * from finish();
rollback;

-- Test functions, each undone before the next.
begin;
create schema unit;
create table unit.log (entry integer);
create function unit.setup() returns setof text language plpgsql as 'begin insert into unit.log values (1); end';
create function unit.test_a() returns setof text language sql as 'select is(count(*), 1::bigint) from unit.log';
create function unit.test_b() returns setof text language sql as 'select is(count(*), 2::bigint) from unit.log';
select * from runtests('unit'::name);
rollback;
