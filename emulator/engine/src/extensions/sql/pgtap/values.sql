-- Assertions on values, and on statements that should fail, succeed or be quick.

create function _tap_sides(have text, want text) returns text language sql immutable as $$
  select format(E'        have: %s\n        want: %s', coalesce(have, 'NULL'), coalesce(want, 'NULL'))
$$;

create function _tap_compare(have anyelement, operator text, want anyelement) returns boolean
language plpgsql as $$
declare
  holds boolean;
begin
  execute format('select %L::%s %s %L::%2$s', have, pg_typeof(have), operator, want) into holds;
  return coalesce(holds, false);
end $$;

select _tap_define('pass', '[about]', 'ok(true, @about)');
select _tap_define('fail', '[about]', 'ok(false, @about)');

select _tap_define('is', 'have:anyelement want:anyelement [about]',
  '_tap_result(@have is not distinct from @want, @about, _tap_sides(@have::text, @want::text))');

select _tap_define('isnt', 'have:anyelement want:anyelement [about]',
  $$_tap_result(@have is distinct from @want, @about, _tap_sides(@have::text, 'anything else'))$$);

select _tap_define('cmp_ok', 'have:anyelement text want:anyelement [about]', $$
  _tap_result(
    _tap_compare(@have, @text, @want), @about, format(E'    %L\n        %s\n    %L', @have, @text, @want)
  )$$);

select _tap_define(assertion, 'have:anyelement text [about]', format(
  $$_tap_result(@have %s @text, @about, format(E'%%18s%%L\n%%16s: %%L', '', @have, %L, @text))$$,
  operator, case when operator like '!%' then 'matches' else 'doesn''t match' end
))
from (values
  ('matches', '~'), ('imatches', '~*'), ('doesnt_match', '!~'), ('doesnt_imatch', '!~*'),
  ('alike', '~~'), ('ialike', '~~*'), ('unalike', '!~~'), ('unialike', '!~~*')
) as patterns (assertion, operator);

select _tap_define('isa_ok', 'have:anyelement want:regtype [about]', $$
  _tap_result(
    pg_typeof(@have) = @want,
    @about || ' isa ' || @want,
    format('    %s isn''t a "%s" it''s a "%s"', @about, @want, pg_typeof(@have))
  )$$, 'the value');

-- A single word, or a quoted one, names a prepared statement.
create function _tap_statement(sql text) returns text language sql immutable
as $$ select case when sql ~ '^"|^\S*$' then 'EXECUTE ' || sql else sql end $$;

-- An error in full, with those of its labelled fields that are not empty.
create function _tap_report(code text, message text, context text, variadic fields text[])
returns text language sql immutable as $$
  select concat(
    code, ': ', message,
    string_agg(E'\n        ' || rpad(label || ':', 12) || nullif(field, ''), ''),
    E'\n        CONTEXT:\n' || regexp_replace(nullif(context, ''), '^', repeat(' ', 12), 'gn')
  )
  from unnest('{DETAIL,HINT,SCHEMA,TABLE,COLUMN,CONSTRAINT,TYPE}'::text[], fields) as given (label, field)
$$;

-- Runs a statement. What it changes stays unless it fails, and then the fields are not null.
create function _tap_attempt(sql text, out code text, out message text, out report text)
language plpgsql as $$
declare
  context text; detail text; hint text;
  in_schema text; in_table text; in_column text; in_constraint text; in_type text;
begin
  execute _tap_statement(sql);
exception when others or assert_failure then
  get stacked diagnostics
    code = returned_sqlstate, message = message_text, context = pg_exception_context,
    detail = pg_exception_detail, hint = pg_exception_hint, in_schema = schema_name,
    in_table = table_name, in_column = column_name, in_constraint = constraint_name,
    in_type = pg_datatype_name;
  report := _tap_report(
    code, message, context, detail, hint, in_schema, in_table, in_column, in_constraint, in_type
  );
end $$;

create function throws_ok(text, char(5), text, text) returns text language sql as $$
  select _tap_result(
    code is not null and code = coalesce($2::text, code) and message = coalesce($3, message),
    coalesce($4, 'threw ' || coalesce(nullif(concat_ws(': ', $2, $3), ''), 'an exception')),
    concat(
      '      caught: ', coalesce(code || ': ' || message, 'no exception'),
      E'\n      wanted: ', coalesce($2, 'an exception'), case when code is not null then ': ' || $3 end
    )
  )
  from _tap_attempt($1)
$$;

-- In the shorter forms, a second argument of five bytes is a SQLSTATE, and any other a message.
select _tap_define('throws_ok', 'sql | sql first:text [second:text]', $$
  case octet_length(@first::text)
    when 5 then throws_ok(@sql, @first::char(5), @second::text, null)
    else throws_ok(@sql, null::char(5), @first::text, @second::text)
  end$$);

select _tap_define('throws_ok', 'sql code:int4 | sql code:int4 text [about]',
  'throws_ok(@sql, @code::char(5), @text::text, @about)');

select _tap_define('lives_ok', 'sql [about]',
  $$_tap_result(code is null, @about, '    died: ' || report) from _tap_attempt(@sql)$$);

create function _tap_throws(sql text, operator text, pattern text, about text) returns text
language plpgsql as $$
declare
  caught record := _tap_attempt(sql);
begin
  if caught.code is null then
    return _tap_result(false, about, '    no exception thrown');
  end if;
  -- Unlike `throws_ok`, these let a failed ASSERT through.
  assert caught.code <> 'P0004', caught.message;
  return _tap_result(
    _tap_compare(caught.message, operator, pattern), about,
    format(E'   error message: %L\n   doesn''t match: %L', caught.message, pattern)
  );
end $$;

select _tap_define(
  assertion, 'sql text [about]', format('_tap_throws(@sql, %L, @text, @about)', operator),
  'Should throw exception ' || wording || ' {quote_literal(@text)}'
)
from (values
  ('throws_like', '~~', 'like'), ('throws_ilike', '~~*', 'like'),
  ('throws_matching', '~', 'matching'), ('throws_imatching', '~*', 'matching')
) as patterns (assertion, operator, wording);

-- The mean milliseconds of a statement, without the fastest and the slowest tenth of its runs.
create function _tap_time(sql text, runs integer) returns numeric language plpgsql as $$
declare
  started timestamptz;
  times numeric[];
begin
  for run in 1..runs loop
    started := clock_timestamp();
    execute _tap_statement(sql);
    times[run] := extract(epoch from clock_timestamp() - started) * 1000;
  end loop;
  return (
    select round(avg(took), 3)
    from (select unnest(times) order by 1 offset runs / 10 limit runs - runs / 10 * 2) as kept (took)
  );
end $$;

select _tap_define('performs_ok', 'sql most:numeric [about]', $$
  _tap_result(took < @most, @about, format(E'      runtime: %s ms\n      exceeds: %s ms', took, @most))
  from _tap_time(@sql, 1) as took$$,
  'Should run in less than {@most} ms');

select _tap_define('performs_within', 'sql mean:numeric margin:numeric [runs:integer] [about]', $$
  _tap_result(
    abs(took - @mean) < @margin, @about,
    format(E' average runtime: %s ms\n desired average: %s +/- %s ms', took, @mean, @margin)
  )
  from _tap_time(@sql, coalesce(@runs::text::integer, 10)) as took$$,
  'Should run within {@mean} +/- {@margin} ms');
