-- Assertions on the rows of queries.

-- A heading and its lines, or null if there are none.
create function _tap_list(heading text, lines text[]) returns text language sql immutable as $$
  select '    ' || heading || E':\n        ' || array_to_string(nullif(lines, '{}'), E'\n        ')
$$;

-- Passes if every complaint is null.
create function _tap_unless(about text, variadic complaints text[]) returns text language sql as $$
  select _tap_result(said = '', about, said) from array_to_string(complaints, E'\n') as said
$$;

create function _tap_rows(sql text) returns text[] language plpgsql as $$
declare
  found_row record;
  printed text[] := '{}';
begin
  for found_row in execute _tap_statement(sql) loop
    printed := printed || found_row::text;
  end loop;
  return printed;
end $$;

select _tap_define('is_empty', 'sql [about]',
  $$_tap_unless(@about, _tap_list('Unexpected records', _tap_rows(@sql)))$$);

select _tap_define('isnt_empty', 'sql [about]', $$ok(_tap_rows(@sql) <> '{}', @about)$$);

create function row_eq(text, anyelement, text) returns text language plpgsql as $$
declare
  have record;
begin
  execute _tap_statement($1) into have;
  return _tap_result(
    have is not distinct from $2, $3,
    _tap_sides(case when not have is null then have::text end, case when not $2 is null then $2::text end)
  );
end $$;

select _tap_define('row_eq', 'sql want:anyelement', 'row_eq(@sql, @want, null)');

-- In order.

create function _tap_open(sql text, out source refcursor) language plpgsql as $$
begin
  open source for execute _tap_statement(sql);
end $$;

create function _tap_open(items anyarray, out source refcursor) language plpgsql as $$
begin
  open source for select items[place] from generate_subscripts(items, 1) as place;
end $$;

create function _tap_open(refcursor) returns refcursor language sql as 'select $1';

-- `given` names the cursors that are the caller's, which stay open.
create function _tap_in_order(have refcursor, want refcursor, alike boolean, about text, given text[])
returns text language plpgsql as $$
declare
  ours record;
  theirs record;
  has_ours boolean;
  has_theirs boolean;
  place integer := 0;
  differs boolean := false;
  mismatch text;
  sides text;
begin
  loop
    place := place + 1;
    fetch have into ours;
    has_ours := found;
    fetch want into theirs;
    has_theirs := found;
    exit when not (has_ours or has_theirs);
    begin
      differs := ours is distinct from theirs or has_ours <> has_theirs;
    exception when datatype_mismatch then
      mismatch := sqlerrm;
    end;
    exit when differs or mismatch is not null;
  end loop;
  if have::text <> all (given) then
    close have;
  end if;
  if want::text <> all (given) then
    close want;
  end if;
  sides := E':\n' || _tap_sides(
    case when has_ours then ours::text end, case when has_theirs then theirs::text end
  );
  if mismatch is not null then
    return _tap_result(false, about, concat(
      '    Number of columns or their types differ between the queries',
      case when ours::text <> theirs::text then sides end, E'\n        ERROR: ', mismatch
    ));
  end if;
  return _tap_result(
    differs <> alike, about, case when alike then '    Results differ beginning at row ' || place || sides end
  );
end $$;

select _tap_define(
  'results_eq/results_ne', format('have:%s want:%s [about]', have, want),
  '_tap_in_order(_tap_open(@have), _tap_open(@want), @not true, @about, array[@have::text, @want::text])'
)
from unnest('{text,refcursor}'::text[]) as have, unnest('{text,refcursor,anyarray}'::text[]) as want;

-- In any order.

create function _tap_keep(target text, sql text) returns regclass language plpgsql as $$
begin
  execute format('create temp table %I as %s', target, _tap_statement(sql));
  return 'pg_temp.' || target;
end $$;

create function _tap_keep(target text, items anyarray) returns regclass language plpgsql as $$
begin
  execute format(
    'create temp table %I as select ($1)[place] from generate_subscripts($1, 1) as place', target
  ) using items;
  return 'pg_temp.' || target;
end $$;

create function _tap_column_types(regclass) returns text language sql stable as $$
  select '(' || string_agg(format_type(atttypid, atttypmod), ',' order by attnum) || ')'
  from pg_attribute where attrelid = $1 and attnum > 0
$$;

-- `repeats` is `all` for bags and empty for sets.
create function _tap_in_any_order(have regclass, want regclass, claim text, repeats text, about text)
returns text language plpgsql as $$
declare
  extra text[];
  missing text[];
  mismatch text;
begin
  begin
    if claim = 'hasnt' then
      extra := _tap_rows(format('table %s intersect %s table %s', want, repeats, have));
    else
      missing := _tap_rows(format('table %s except %s table %s', want, repeats, have));
    end if;
    if claim in ('eq', 'ne') then
      extra := _tap_rows(format('table %s except %s table %s', have, repeats, want));
    end if;
  exception when syntax_error or datatype_mismatch then
    mismatch := E'    Columns differ between queries:\n'
      || _tap_sides(_tap_column_types(have), _tap_column_types(want));
  end;
  execute format('drop table %s, %s', have, want);
  if claim = 'ne' and mismatch is null then
    return ok(extra || missing <> '{}', about);
  end if;
  return _tap_unless(about, mismatch, _tap_list('Extra records', extra), _tap_list('Missing records', missing));
end $$;

select _tap_define(
  kind || '_' || claim,
  'sql want:text [about]' || case when claim in ('eq', 'ne') then '| sql want:anyarray [about]' else '' end,
  format(
    $$_tap_in_any_order(_tap_keep('_tap_have', @sql), _tap_keep('_tap_want', @want), %L, %L, @about)$$,
    claim, repeats
  )
)
from (values ('set', ''), ('bag', 'all')) as kinds (kind, repeats),
  unnest('{eq,ne,has,hasnt}'::text[]) as claim;
