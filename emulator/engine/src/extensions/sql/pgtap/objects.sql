-- Assertions that an object exists, and that a place holds just certain objects.

create function _tap_name(variadic parts name[]) returns text language sql immutable
as $$ select string_agg(quote_ident(part), '.') from unnest(parts) as part $$;

create function _tap_names(parts name[]) returns text language sql immutable
as $$ select string_agg(quote_ident(part), ', ') from unnest(parts) as part $$;

-- Whether an object is in the named schema or, with none, on the search path.
create function _tap_is_in(wanted name, namespace oid, is_visible boolean) returns boolean
language sql stable as $$
  select case when wanted is null then is_visible
    else namespace = (select oid from pg_namespace where nspname = wanted) end
$$;

-- `kinds` holds letters of `relkind`.
create function _tap_relation(name, name, kinds text default null) returns oid language sql stable as $$
  select oid from (select * from pg_class where relname = $2 offset 0) as named
  where _tap_is_in($1, relnamespace, pg_table_is_visible(oid))
    and (kinds is null or strpos(kinds, relkind::text) > 0)
$$;

-- `kinds` holds letters of `typtype`.
create function _tap_type(name, name, kinds text default 'bcdpe') returns oid language sql stable as $$
  select oid from (select * from pg_type where typname = $2 offset 0) as named
  where _tap_is_in($1, typnamespace, pg_type_is_visible(oid)) and strpos(kinds, typtype::text) > 0
$$;

-- A type as Postgres spells it, or as it was written if there is none.
create function _tap_spelling(written text) returns text language sql stable
as $$ select coalesce(to_regtype(written)::text, written) $$;

-- With no types, the first function of that name.
create function _tap_function(name, name, types name[]) returns oid language sql stable as $$
  select oid from (select * from pg_proc where proname = $2 offset 0) as named
  where _tap_is_in($1, pronamespace, pg_function_is_visible(oid)) and (
    types is null
    or array(select format_type(given, null) from unnest(proargtypes::oid[]) as given)
      = array(select _tap_spelling(given) from unnest(types) as given where given is not null)
  )
  limit 1
$$;

select _tap_define(
  format('has_%s/hasnt_%1$s', replace(lower(replace(noun, ' type', '')), ' ', '_')),
  '[schema] object about | object',
  format('ok(@not _tap_relation(@schema, @object, %L) is not null, @about)', kinds),
  noun || ' {@name} should @not exist'
)
from (values
  ('Relation', null), ('Table', 'rp'), ('View', 'v'), ('Materialized view', 'm'), ('Sequence', 'S'),
  ('Foreign table', 'f'), ('Composite type', 'c')
) as relations (noun, kinds);

-- Only these also take a schema and no description.
select _tap_define(
  assertions, 'schema object',
  format('ok(@not _tap_relation(@schema, @object, %L) is not null, @about)', kinds),
  noun || ' {@name} should @not exist'
)
from (values
  ('has_table/hasnt_table', 'Table', 'rp'), ('has_view/hasnt_view', 'View', 'v'),
  ('has_sequence', 'Sequence', 'S'), ('has_foreign_table/hasnt_foreign_table', 'Foreign table', 'f')
) as relations (assertions, noun, kinds);

select _tap_define(
  format('has_%s/hasnt_%1$s', lower(noun)), '[schema] object [about]',
  format('ok(@not _tap_type(@schema, @object, %L) is not null, @about)', kinds),
  noun || ' {@name} should @not exist'
)
from (values ('Type', 'bcdpe'), ('Domain', 'd'), ('Enum', 'e')) as types (noun, kinds);

select _tap_define('has_function/hasnt_function', '[schema] object [args] [about]',
  'ok(@not _tap_function(@schema, @object, @args) is not null, @about)',
  'Function {@signature} should @not exist');

select _tap_define(
  format('has_%s/hasnt_%1$s', word), 'object [about]',
  format('ok(@not @object in (%s), @about)', listing), noun || ' {@name} should @not exist'
), _tap_define(
  word || 's_are', 'wanted:_name [about]',
  format('_tap_just(%L, array(%s), @wanted, @about)', word || 's', concat(listing, narrowed)),
  'There should be the correct ' || lower(noun) || 's'
)
from (values
  ('schema', 'Schema', 'select nspname from pg_namespace',
    $$ where nspname !~ '^pg_|^information_schema$'$$),
  ('role', 'Role', 'select rolname from pg_roles', null),
  ('user', 'User', 'select rolname from pg_roles where rolcanlogin', null),
  ('group', 'Group', 'select rolname from pg_roles where not rolcanlogin', null),
  ('language', 'Procedural language', 'select lanname from pg_language', ' where lanispl'),
  ('tablespace', 'Tablespace', 'select spcname from pg_tablespace', null)
) as kinds (word, noun, listing, narrowed);

-- Postgres's own tablespaces have no location, and there are no others.
select _tap_define('has_tablespace', 'object text about',
  $$ok(@text = '' and @object in (select spcname from pg_tablespace), @about)$$);

create function _tap_extensions(name) returns name[] language sql stable
as 'select array(select extname from pg_extension where _tap_is_in($1, extnamespace, true))';

select _tap_define('has_extension/hasnt_extension', '[schema] object [about]',
  'ok(@not @object = any (_tap_extensions(@schema)), @about)',
  $$Extension {_tap_name(@object)} should @not exist{coalesce(' in schema ' || _tap_name(@schema), '')}$$);

-- Passes if two lists hold the same names, in any order. Tests write `array[null]` for none.
create function _tap_just(what text, have name[], want name[], about text) returns text language sql as $$
  select _tap_unless(
    about,
    _tap_list('Extra ' || what, array(
      select quote_ident(it) from (select unnest(have) except select unnest(want)) as extra (it) order by it
    )),
    _tap_list('Missing ' || what, array(
      select quote_ident(it) from (select unnest(want) except select unnest(have)) as missing (it)
      where it is not null order by it
    ))
  )
$$;

select _tap_define('extensions_are', '[schema] wanted:_name [about]',
  $$_tap_just('extensions', _tap_extensions(@schema), @wanted, @about)$$,
  $${coalesce('Schema ' || _tap_name(@schema) || ' should', 'Should')} have the correct extensions$$);

-- The named schema or, with none, those on the search path that are not Postgres's own.
create function _tap_schemas(wanted name) returns oid[] language sql stable as $$
  select array(
    select oid from pg_namespace
    where coalesce(nspname = wanted, nspname = any (current_schemas(true))
      and nspname not in ('pg_catalog', 'information_schema'))
  )
$$;

select _tap_define(
  replace(lower(what), ' ', '_') || '_are', '[schema] wanted:_name [about]',
  format(
    $$_tap_just(%L, array(
      select %2$sname from %3$s where %2$snamespace = any ((select _tap_schemas(@schema))::oid[]) and %4$s
    ), %5$s, @about)$$,
    case prefix when 'typ' then 'types' else what end, prefix, source, condition,
    case prefix when 'typ' then 'array(select _tap_spelling(unnest(@wanted))::name)' else '@wanted' end
  ),
  $${coalesce('Schema ' || _tap_name(@schema), 'Search path ' || current_setting('search_path'))}$$
    || ' should have the correct ' || lower(what)
)
from (values
  ('tables', 'rel', 'pg_class', $$relkind in ('r', 'p') and relname <> '_tap_run'$$),
  ('views', 'rel', 'pg_class', $$relkind = 'v'$$),
  ('Materialized views', 'rel', 'pg_class', $$relkind = 'm'$$),
  ('foreign tables', 'rel', 'pg_class', $$relkind = 'f'$$),
  ('sequences', 'rel', 'pg_class', $$relkind = 'S' and relname <> '_tap_number'$$),
  ('functions', 'pro', 'pg_proc', 'true'),
  ('domains', 'typ', 'pg_type', $$typtype = 'd'$$),
  ('enums', 'typ', 'pg_type', $$typtype = 'e'$$),
  ('types', 'typ', 'pg_type', $$typtype in ('b', 'c', 'd', 'p', 'e')
    and oid not in (select typarray from pg_type)
    and typrelid not in (select oid from pg_class where relkind <> 'c')$$)
) as kinds (what, prefix, source, condition);

select _tap_define(
  what || '_are', '[schema] object wanted:_name [about]',
  format('_tap_just(%L, array(%s), @wanted, @about)', what, listing),
  noun || ' {@name} should have the correct ' || what
)
from (values
  ('columns', 'Table',
    'select attname from pg_attribute where attrelid = @table and attnum > 0 and not attisdropped'),
  ('indexes', 'Table',
    'select relname from pg_index join pg_class on oid = indexrelid where indrelid = @table'),
  ('triggers', 'Table', 'select tgname from pg_trigger where tgrelid = @table and not tgisinternal'),
  ('rules', 'Relation', 'select rulename from pg_rewrite where ev_class = @table'),
  ('policies', 'Table', 'select polname from pg_policy where polrelid = @table'),
  ('partitions', 'Table', $$select inhrelid::regclass::name from pg_inherits
    where inhparent = (select _tap_relation(@schema, @object, 'p'))$$)
) as parts (what, noun, listing);

select _tap_define('can', '[schema] wanted:_name [about]', $$
  _tap_unless(@about, variadic array(
    select '    ' || _tap_name(@schema, it) || '() missing'
    from unnest(@wanted) as it where _tap_function(@schema, it, null) is null
  ))$$,
  $$Schema {coalesce(_tap_name(@schema), replace(_tap_names(current_schemas(true)), ', ', ' or '))} can$$);

-- As `ok` and `is`, for a property of an object that may not exist. It is null if there is none.

create function _tap_holds(holds boolean, about text, absence text) returns text language sql as $$
  select _tap_result(coalesce(holds, false), about, case when holds is null then '    ' || absence end)
$$;

create function _tap_equals(have text, want text, about text, absence text) returns text language sql as $$
  select case when have is null then _tap_holds(null, about, absence) else is(have, want, about) end
$$;
