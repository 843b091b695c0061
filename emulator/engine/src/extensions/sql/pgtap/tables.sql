-- Assertions on the parts of a table: columns, constraints, indexes, triggers, rules, partitions.

select _tap_define('has_column/hasnt_column', '[schema] object column about | object column',
  'ok(@not exists (select from @attribute), @about)', 'Column {@field} should @not exist');

create function _tap_nullable(name, name, name, allows boolean, about text) returns text language sql as $$
  select _tap_holds(
    (select attnotnull <> allows from pg_attribute
      where attrelid = (select _tap_relation($1, $2)) and attname = $3 and attnum > 0),
    coalesce(about, field || case when allows then ' should allow NULL' else ' should be NOT NULL' end),
    field || ' does not exist'
  )
  from concat('Column ', _tap_name($1, $2, $3)) as field
$$;

create function col_not_null(schema_name name, table_name name, column_name name, description text default null)
returns text language sql as 'select _tap_nullable($1, $2, $3, false, $4)';

create function col_not_null(table_name name, column_name name, description text default null)
returns text language sql as 'select _tap_nullable(null, $1, $2, false, $3)';

create function col_is_null(schema_name name, table_name name, column_name name, description text default null)
returns text language sql as 'select _tap_nullable($1, $2, $3, true, $4)';

create function col_is_null(table_name name, column_name name, description text default null)
returns text language sql as 'select _tap_nullable(null, $1, $2, true, $3)';

-- A type that exists, and one that was written, are spelled alike if they are the same. Where the
-- caller names a schema, both spellings have one.

create function _tap_have_type(kind oid, modifier integer, home name) returns text language sql stable as $$
  select concat(
    case when home is not null and pg_type_is_visible(kind) then typnamespace::regnamespace || '.' end,
    format_type(kind, modifier)
  )
  from pg_type where oid = kind
$$;

create function _tap_want_type(written text, home name) returns text language plpgsql stable as $$
begin
  if home = any (current_schemas(true)) then
    return _tap_name(home) || '.' || _tap_want_type(written, null);
  end if;
  written := concat_ws('.', _tap_name(home), written);
  return format_type(to_regtype(written), to_regtypemod(written));
exception when syntax_error or invalid_parameter_value then
  return null;
end $$;

select _tap_define('col_type_is', 'schema object column [home] text [about] | object column text [about]', $$
  case
    when have is null then _tap_result(false, @about, '   Column ' || @field || ' does not exist')
    when want is null then _tap_holds(null, @about, 'Type ' || written || ' does not exist')
    else is(have, want, @about)
  end
  from (select (select _tap_have_type(atttypid, atttypmod, @home) from @attribute)) as found (have),
    _tap_want_type(@text, @home) as want, concat_ws('.', _tap_name(@home), @text) as written$$,
  'Column {@field} should be type {written}');

select _tap_define('col_has_default/col_hasnt_default', '[schema] object column about | object column',
  $$_tap_holds((select @not atthasdef from @attribute), @about, 'Column ' || @field || ' does not exist')$$,
  'Column {@field} should @not have a default');

-- A constant is compared as a value of the column's type, and any other default as its text.
create function _tap_has_default(relation oid, name, want text, about text, field text) returns text
language plpgsql as $$
declare
  kind text;
  have text;
  tap text;
begin
  select format_type(atttypid, atttypmod), pg_get_expr(adbin, adrelid) into kind, have
  from pg_attribute left join pg_attrdef on (adrelid, adnum) = (attrelid, attnum)
  where attrelid = relation and attname = $2 and attnum > 0;
  if have is null then
    return _tap_holds(
      null, about, 'Column ' || field || case when found then ' has no default' else ' does not exist' end
    );
  elsif have ~ '^[^'']+\(|\)::[^'']+$|^(CURRENT_\w+|SESSION_USER|USER|LOCALTIME\w*)$' then
    return is(have, want, about);
  end if;
  execute format('select is(%s::%s, %L::%2$s, %4$L)', have, kind, want, about) into tap;
  return tap;
end $$;

select _tap_define(
  'col_default_is', format('[schema] object column want:%s about | object column want:%1$s', kind),
  '_tap_has_default(@table, @column, @want::text, @about, @field)',
  'Column {@field} should default to {quote_nullable(@want)}'
)
from unnest('{text,anyelement}'::text[]) as kind;

-- Constraints. `kind` is a letter of `contype`.

create function _tap_columns(relation oid, places smallint[]) returns name[] language sql stable as $$
  select array_agg(attname order by array_position(places, attnum))
  from pg_attribute where attrelid = relation and attnum = any (places)
$$;

create function _tap_keys(relation oid, kind text) returns setof name[] language sql stable as $$
  select _tap_columns(conrelid, conkey) from pg_constraint
  where conrelid = relation and contype::text = kind order by 1
$$;

select _tap_define(
  assertions, forms, format('ok(@not exists (select from _tap_keys(@table, %L)), @about)', kind),
  'Table {@name} should @not have a ' || noun
)
from (values
  ('has_pk/hasnt_pk', '[schema] object about | object', 'p', 'primary key'),
  ('has_pk', 'schema object', 'p', 'primary key'),
  ('has_fk/hasnt_fk', '[schema] object about | object', 'f', 'foreign key constraint'),
  ('has_check', '[schema] object about | object', 'c', 'check constraint'),
  ('has_unique', '[schema:text] object:text about | object:text', 'u', 'unique constraint')
) as constraints (assertions, forms, kind, noun);

select _tap_define(
  assertions,
  '[schema] object columns about | object columns | [schema] object column about | object column' || more,
  body, 'Column@plural {@name}({_tap_names(@columns)}) should ' || claim
)
from (values
  ('col_is_pk', '| schema object columns | schema object column', 'be a primary key',
    $$is((select _tap_keys(@table, 'p')), @columns, @about)$$),
  ('col_isnt_pk', '', 'not be a primary key', $$isnt((select _tap_keys(@table, 'p')), @columns, @about)$$),
  ('col_is_fk', '', 'be a foreign key', $$
    _tap_result(coalesce(bool_or(key = @columns), false), @about, coalesce(
      _tap_list('Table ' || @name || ' has foreign key constraints on these columns', array_agg(_tap_names(key))),
      '    Table ' || @name || ' has no foreign key columns'
    ))
    from _tap_keys(@table, 'f') as key$$),
  ('col_isnt_fk', '', 'not be a foreign key', $$ok(@columns not in (select _tap_keys(@table, 'f')), @about)$$),
  ('col_is_unique', '', 'have a unique constraint', $$_tap_has_key(@table, 'u', @columns, @about)$$),
  ('col_has_check', '', 'have a check constraint', $$_tap_has_key(@table, 'c', @columns, @about)$$)
) as keys (assertions, more, claim, body);

select _tap_define('col_is_unique', 'schema object columns | schema object column',
  $$_tap_has_key(@table, 'u', @columns, @about)$$,
  'Column@plural {_tap_name(@object)}({_tap_names(@columns)}) should have a unique constraint');

create function _tap_has_key(relation oid, kind text, want name[], about text) returns text language sql as $$
  select _tap_result(
    coalesce(bool_or(key = want), false), about,
    _tap_sides(coalesce(string_agg(key::text, E'\n              '), ''), want::text)
  )
  from _tap_keys(relation, kind) as key
$$;

-- What some columns refer to, as `table(columns)`.
create function _tap_referenced(relation oid, key name[], with_schema boolean) returns text
language sql stable as $$
  select concat(
    case when with_schema then nspname || '.' end, relname, '(', _tap_names(_tap_columns(confrelid, confkey)), ')'
  )
  from (select * from pg_constraint where conrelid = relation and contype = 'f' offset 0) as own
  join pg_class on pg_class.oid = confrelid
  join pg_namespace on pg_namespace.oid = relnamespace
  where _tap_columns(conrelid, conkey) = key
$$;

select _tap_define('fk_ok', forms, format($$
  is(
    own || ' REFERENCES ' || coalesce(_tap_referenced(@table, @columns, @schema is not null), 'NOTHING'),
    own || ' REFERENCES ' || other,
    @about
  )
  from concat(coalesce(_tap_name(@schema) || '.' || _tap_name(@object), @object), '(', _tap_names(@columns), ')') as own,
    concat(concat_ws('.', @home, @parent), '(', _tap_names(%s), ')') as other$$, keys),
  '{own} should reference {other}'
)
from (values
  ('schema object columns home parent keys [about] | object columns parent keys [about]', '@keys'),
  ('schema object column home parent key about | schema object column home parent key:text | object column parent key [about]', 'array[@key::name]')
) as shapes (forms, keys);

-- Indexes.

-- With no table, the index is looked for on the search path.
create function _tap_index(name, name, name) returns oid language sql stable as $$
  select indexrelid from pg_index join pg_class on oid = indexrelid
  where relname = $3 and coalesce(indrelid = (select _tap_relation($1, $2)), $2 is null and pg_table_is_visible(indrelid))
$$;

create function _tap_index_keys(oid) returns text[] language sql stable as $$
  select array(select pg_get_indexdef($1, place, false) from generate_series(1, indnatts) as place)
  from pg_index where indexrelid = $1
$$;

create function _tap_has_index(name, name, name, keys name[], about text) returns text language sql as $$
  select case
    when keys is null then ok(have is not null, about)
    when have is null then _tap_result(false, about, 'Index ' || place || ' not found')
    else is(place || '(' || have || ')', place || '(' || array_to_string(keys, ', ') || ')', about)
  end
  from array_to_string(_tap_index_keys(_tap_index($1, $2, $3)), ', ') as have,
    concat(_tap_name($3), ' ON ', _tap_name($1, $2)) as place
$$;

create function _tap_is_schema(name) returns boolean language sql stable
as 'select $1 in (select nspname from pg_namespace)';

select _tap_define('has_index', '[schema] object index columns [about] | schema object index column [about]',
  '_tap_has_index(@schema, @object, @index, @columns, @about)', 'Index {_tap_name(@index)} should exist');

select _tap_define('has_index', 'object index',
  '_tap_has_index(null, @object, @index, null, @about)', 'Index {_tap_name(@index)} should exist');

-- These forms have two meanings each, told apart by their values.

select _tap_define('has_index', 'first second third [about]', $$
  case when _tap_is_schema(@first) then _tap_has_index(@first, @second, @third, null, @about)
    else _tap_has_index(null, @first, @second, array[@third], @about) end$$,
  'Index {_tap_name(case when _tap_is_schema(@first) then @third else @second end)} should exist');

select _tap_define('has_index', 'object index text', $$
  case when strpos(@text, '(') > 0 then has_index(@object, @index, @text::name)
    else _tap_has_index(null, @object, @index, null, @text) end$$);

select _tap_define('hasnt_index', '[schema] object index [about]',
  'ok(_tap_index(@schema, @object, @index) is null, @about)', 'Index {_tap_name(@index)} should not exist');

select _tap_define('is_indexed', forms, $$
  ok(@columns::text[] in (select _tap_index_keys(indexrelid) from pg_index where indrelid = @table), @about)$$,
  about
)
from (values
  ('[schema] object columns [about] | schema object column about',
    $$Should have an index on {@name}({array_to_string(@columns, ', ')})$$),
  ('object column', null)
) as shapes (forms, about);

select _tap_define('is_indexed', 'first second third', $$
  case when _tap_is_schema(@first) then is_indexed(@first, @second, array[@third])
    else is_indexed(@first, array[@second], @third::text) end$$);

select _tap_define(
  assertion, 'schema object index [about] | [object] index',
  format(
    'ok(exists (select from pg_index where indexrelid = (select _tap_index(@schema, @object, @index)) and %s), @about)',
    flag
  ),
  about
)
from (values
  ('index_is_unique', 'indisunique', 'Index {_tap_name(@index)} should be unique'),
  ('index_is_primary', 'indisprimary', 'Index {_tap_name(@index)} should be on a primary key'),
  ('is_clustered', 'indisclustered',
    $${concat_ws(' ', 'Table', @name)} should be clustered on index {_tap_name(@index)}$$)
) as flags (assertion, flag, about);

select _tap_define('index_is_type', 'schema object index method [about] | [object] index method', $$
  is((
    select amname from pg_class join pg_am on pg_am.oid = relam
    where pg_class.oid = (select _tap_index(@schema, @object, @index))
  ), @method, @about)$$,
  'Index {_tap_name(@index)} should be a {_tap_name(@method)} index');

-- Triggers and rules.

select _tap_define('has_trigger/hasnt_trigger', '[schema] object part [about]',
  'ok(@not exists (select from pg_trigger where tgrelid = @table and tgname = @part), @about)',
  'Table {@name} should @not have trigger {_tap_name(@part)}');

select _tap_define('trigger_is', 'schema object part home function [about] | object part function [about]', $$
  is((
    select _tap_name(case when @home is not null then nspname end, proname)
    from pg_trigger join pg_proc on pg_proc.oid = tgfoid join pg_namespace on pg_namespace.oid = pronamespace
    where tgrelid = @table and tgname = @part
  ), _tap_name(@home, @function), @about)$$,
  'Trigger {_tap_name(@part)} should call {_tap_name(@home, @function)}()');

select _tap_define('has_rule/hasnt_rule', '[schema] object part [about]',
  'ok(@not exists (select from pg_rewrite where ev_class = @table and rulename = @part), @about)',
  'Relation {@name} should @not have rule {_tap_name(@part)}');

select _tap_define('rule_is_instead', '[schema] object part [about]', $$
  _tap_holds(
    (select is_instead from pg_rewrite where ev_class = @table and rulename = @part),
    @about, 'Rule ' || _tap_name(@part) || ' does not exist'
  )$$,
  'Rule {_tap_name(@part)} on relation {@name} should be an INSTEAD rule');

-- The word that has the same first letter as the one written.
create function _tap_word(written text, variadic words text[]) returns text language sql immutable
as $$ select coalesce(min(word), 'UNKNOWN') from unnest(words) as word where word ^@ upper(left(written, 1)) $$;

select _tap_define('rule_is_on', '[schema] object part text [about]', $$
  _tap_equals(
    (select events[ev_type::text::integer] from pg_rewrite where ev_class = @table and rulename = @part),
    _tap_word(@text, variadic events), @about, 'Rule ' || _tap_name(@part) || ' does not exist on ' || @name
  )
  from (select array['SELECT', 'UPDATE', 'INSERT', 'DELETE']) as known (events)$$,
  'Rule {_tap_name(@part)} should be on {_tap_word(@text, variadic events)} to {@name}');

-- Partitions and inheritance.

select _tap_define('is_partitioned/isnt_partitioned', '[schema] object [about]',
  $$ok(@not _tap_relation(@schema, @object, 'p') is not null, @about)$$,
  'Table {@name} should @not be partitioned');

select _tap_define('is_partition_of', 'schema object home parent [about] | object parent [about]', $$
  ok(exists (
    select from pg_inherits where inhrelid = @table and inhparent = (select _tap_relation(@home, @parent, 'p'))
  ), @about)$$,
  'Table {@name} should be a partition of {_tap_name(@home, @parent)}');

select _tap_define('has_inherited_tables/hasnt_inherited_tables', '[schema] object [about]',
  'ok(@not exists (select from pg_inherits where inhparent = @table), @about)',
  'Table {@name} should @not have descendents');

-- With no depth, at any distance.
create function _tap_descends(child oid, ancestor oid, depth integer) returns boolean language sql stable as $$
  with recursive above (relation, distance) as (
    select inhparent, 1 from pg_inherits where inhrelid = child
    union all
    select inhparent, distance + 1 from pg_inherits join above on inhrelid = relation
  )
  select exists (select from above where relation = ancestor and distance = coalesce(depth, distance))
$$;

select _tap_define(
  format('is_%s_of/isnt_%1$s_of', word), form || ' [about]',
  format('ok(@not _tap_descends(%s, %s), @about)', relations, depth),
  'Table {@name} should @not be ' || wording || ' {_tap_name(@home, @other)}'
)
from (values
  ('ancestor', '_tap_relation(@home, @other), @table', 'an ancestor of', 'for', 'of'),
  ('descendent', '@table, _tap_relation(@home, @other)', 'a descendent of', 'from', 'from')
) as kinships (word, relations, plainly, qualified, bare), lateral (values
  ('schema object home other', 'null', plainly),
  ('object other', 'null', plainly),
  ('schema object home other depth:integer', '@depth', word || ' {@depth} ' || qualified),
  ('object other depth:integer', '@depth', word || ' {@depth} ' || bare)
) as shapes (form, depth, wording);
