create view zoo.hunters (id, name) with (security_barrier, security_invoker = on) as
  select id, "Given Name" from zoo.animals where diet = 'meat' with local check option;
alter view zoo.hunters alter name set default 'Rex';
comment on view zoo.hunters is 'Careful';
comment on column zoo.hunters.name is 'Loud';
grant select (name) on zoo.hunters to keeper;
create recursive view zoo.family (id, depth) as
  select id, 0 from zoo.animals where mother is null
  union all select a.id, depth + 1 from zoo.animals a join family f on a.mother = f.id;
create view zoo.report as
  select p.id, p.name, count(*) filter (where a.weight > 2) as heavy, string_agg(distinct a."Given Name", ', ') as names,
    rank() over (order by p.area desc nulls last rows between 1 preceding and current row),
    (select max(day) from zoo.meals m where m.pen = p.id) as fed, (p.spot).label
  from zoo.pens p left join zoo.animals a on a.pen = p.id
    cross join lateral unnest(a.tags) with ordinality as t (tag, place)
  where not exists (select from zoo.hunters h where h.id = a.id)
  group by p.id having count(*) > 0 order by 2 limit 10 offset 1;
create view zoo.numbers as values (1, 'one'), (2, null);
create materialized view zoo.census with (fillfactor = 60) as select diet, count(*) from zoo.animals group by rollup (diet);
create unique index census_diet on zoo.census (diet);
alter materialized view zoo.census alter count set statistics 9, cluster on census_diet;
create materialized view zoo.unfilled as table zoo.numbers with no data;
comment on materialized view zoo.census is 'Yearly';

create function zoo.feed(animal bigint, inout grams int default 5, out done bool, variadic foods text[] default '{}')
  language plpgsql stable strict security definer parallel restricted cost 7
  set search_path = zoo, "Gift Shop", pg_temp set work_mem = '2MB' set datestyle = iso, dmy
  as $body$ begin done := '$$' <> ''; end $body$;
create function zoo.feed(zoo.animals) returns setof zoo.pens language sql rows 3 set search_path = ''
  as 'select * from zoo.pens where id = $1.pen';
create function zoo.listed(since timestamptz default now(), "Kind" zoo.diet default 'meat')
  returns table (id bigint, "Name" text) language sql parallel safe as $$ select 1::bigint, 'a' $$;
create function zoo.first(anyarray) returns anyelement language sql immutable as 'select $1[1]';
create function zoo.double(n int) returns int language sql immutable return n * 2;
create function zoo.heaviest(of_pen int) returns numeric language sql stable
  begin atomic select max(weight) from zoo.animals where pen = of_pen; end;
create function zoo.rename(animal bigint, name text) returns bigint language sql
  begin atomic
    insert into zoo.copied (one, two) values (1, name), (2, default);
    delete from zoo.copied c where c.one > 1;
    update zoo.animals set "Given Name" = name where id = animal returning id;
  end;
create procedure zoo.close(inout gates int, out at_time time) language plpgsql set timezone = 'UTC' as 'begin commit; end';
create function zoo.on_ddl() returns event_trigger language plpgsql as 'begin end';
comment on function zoo.feed(zoo.animals) is 'Overloaded';
comment on procedure zoo.close is 'At night';
revoke execute on function zoo.listed from public;
grant execute on function zoo.listed to keeper, "Night Shift";
grant execute on procedure zoo.close to keeper with grant option;
alter function zoo.first owner to keeper;
create table zoo.doubled (n int default zoo.double(2) check (zoo.double(n) < 99));
create index on zoo.doubled (zoo.double(n));

create trigger before_change before insert or update of pen, "Given Name" on zoo.animals
  for each row when (new.pen > 0 and new.diet is distinct from 'meat') execute function zoo.pass('it''s', 2);
create trigger after_all after update on zoo.animals referencing old table as was new table as "Now"
  execute function zoo.pass();
create trigger on_truncate before truncate on zoo.samples execute function zoo.pass();
create constraint trigger at_commit after delete on zoo.animals from zoo.pens deferrable initially deferred
  for each row execute function zoo.pass();
create trigger through instead of insert on zoo.family for each row execute function zoo.pass();
create trigger unchanged before update on zoo.copied for each row execute function suppress_redundant_updates_trigger();
alter table zoo.animals disable trigger after_all, enable always trigger before_change, enable replica trigger at_commit;
comment on trigger before_change on zoo.animals is 'First';

create rule keep as on delete to zoo.copied where old.one = 1 do instead nothing;
create rule frozen as on update to zoo.doubled do instead nothing;
alter table zoo.doubled disable rule frozen;
comment on rule keep on zoo.copied is 'Forever';

create policy "Anyone looks" on zoo.pens for select using (true);
create policy own on zoo.pens as restrictive for update to keeper, "Night Shift", authenticated
  using (name = (select auth.uid())::text) with check (exists (select from zoo.animals a where a.pen = pens.id));
create policy adds on zoo.pens for insert to anon with check (area = any (array[1, 2]));
comment on policy own on zoo.pens is 'Theirs';

alter default privileges in schema zoo grant select on tables to keeper with grant option;
alter default privileges in schema zoo grant usage on sequences to "Night Shift";
alter default privileges for role keeper in schema zoo grant usage on types to anon;
alter default privileges for role keeper revoke execute on functions from public;

create publication some_tables for table zoo.animals (id, tag) where (id > 5), zoo.meals
  with (publish = 'insert, truncate', publish_via_partition_root);
create publication a_schema for tables in schema "Gift Shop";
comment on publication some_tables is 'Outward';
create event trigger watch on ddl_command_end when tag in ('CREATE TABLE', 'drop view') execute function zoo.on_ddl();
alter event trigger watch disable;
comment on event trigger watch is 'Asleep';

create table public.guests (id int primary key, who uuid references auth.users on delete cascade);
revoke all on public.guests from anon;
grant select on public.guests to anon;
revoke update, delete on public.guests from authenticated;
