-- pgTAP has about 800 overloads. Which of them exist decides what a call means: with three
-- arguments, `has_column` takes a table, a column and a description, never a schema. So each
-- assertion is declared once, with its exact forms, and this function makes the overloads.
--
--   names   One name, or two with a slash. `@not` is nothing in the first and `not` in the second.
--   forms   Lists of arguments with bars between. Brackets mark a part that may be left out. An
--           argument is a `name`, or a `name[]` if it is a plural, unless a colon gives its type.
--   body    An expression that gives the TAP. `@schema` is the argument of that name, or null in a
--           form that lacks it. No name may be the start of another in the same body.
--           `@about` is the description.
--   about   The description in the forms that lack one, with expressions in braces.
create function _tap_define(names text, forms text, body text, about text default null)
returns void language plpgsql as $define$
declare
  shorthands constant text[] := array[
    ['@signature', $$@name || '(' || coalesce(array_to_string(@args, ', '), '') || ')'$$],
    ['@name', '_tap_name(@schema, @object)'],
    ['@field', '_tap_name(@schema, @object, @column)'],
    ['@attribute', 'pg_attribute where attrelid = @table and attname = @column and attnum > 0'],
    ['@table', '(select _tap_relation(@schema, @object))'],
    ['@routine', 'pg_proc where oid = (select _tap_function(@schema, @object, @args))']
  ];
  pending text[] := string_to_array(forms, '|');
  shorthand text[];
  form text;
  argument text;
  types text[];
  made text;
begin
  select string_agg(case place % 2 when 1 then quote_literal(piece) else '(' || piece || ')' end, ' || ')
  into about
  from regexp_split_to_table(about, '[{}]') with ordinality as pieces (piece, place);
  foreach shorthand slice 1 in array shorthands loop
    body := replace(body, shorthand[1], shorthand[2]);
    about := replace(about, shorthand[1], shorthand[2]);
  end loop;
  while pending <> '{}' loop
    form := pending[1];
    pending := pending[2:];
    if strpos(form, '[') > 0 then
      pending := pending || array[
        regexp_replace(form, '\[([^]]*)\]', '\1'), regexp_replace(form, '\[[^]]*\]', '')
      ];
      continue;
    end if;
    made := body;
    if strpos(form, 'about') = 0 then
      made := replace(made, '@about', coalesce(about, 'null::text'));
    end if;
    -- One column stands for a list of one.
    if strpos(form, 'columns') = 0 then
      made := replace(replace(made, '@columns', 'array[@column]'), '@plural', '');
    end if;
    types := '{}';
    foreach argument in array array_remove(string_to_array(translate(form, E'\n', ' '), ' '), '') loop
      types := types || case
        when strpos(argument, ':') > 0 then split_part(argument, ':', 2)
        when argument in ('about', 'sql', 'text') then 'text'
        when argument like '%s' then 'name[]'
        else 'name'
      end;
      made := replace(made, '@' || split_part(argument, ':', 1), '$' || cardinality(types));
    end loop;
    made := replace(replace(made, '@plural', 's'), '@args', 'null::name[]');
    foreach argument in array '{@schema,@home,@object,@text,@first,@second,@runs}'::text[] loop
      made := replace(made, argument, 'null::name');
    end loop;
    for side in 1..cardinality(string_to_array(names, '/')) loop
      execute format(
        'create function %I(%s) returns text language sql as %L',
        split_part(names, '/', side),
        array_to_string(types, ', '),
        'select ' || replace(made, '@not ', case side when 1 then '' else 'not ' end)
      );
    end loop;
  end loop;
end $define$;
