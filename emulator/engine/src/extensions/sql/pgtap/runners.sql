-- Running test functions, and testing an assertion.

create function _tap_find(name, pattern text, unless text) returns text[] language sql as $$
  select array(
    select distinct _tap_name(nspname, proname) collate "C"
    from (select * from pg_proc where proname ~ pattern and (proname ~ unless) is not true offset 0) as named
    join pg_namespace on pg_namespace.oid = pronamespace
    where coalesce(nspname = $1, pg_function_is_visible(named.oid))
    order by 1
  )
$$;

create function findfuncs(name, text, text) returns text[] language sql as 'select _tap_find($1, $2, $3)';
create function findfuncs(name, text) returns text[] language sql as 'select _tap_find($1, $2, null)';
create function findfuncs(text, text) returns text[] language sql as 'select _tap_find(null, $1, $2)';
create function findfuncs(text) returns text[] language sql as 'select _tap_find(null, $1, null)';

create function diag_test_name(text) returns text language sql as $$ select diag($1 || '()') $$;

create function _tap_call(functions text[], announce boolean default false) returns setof text
language plpgsql as $$
declare
  called text;
  tap text;
begin
  foreach called in array functions loop
    if announce then
      return next diag(called || '()');
    end if;
    for tap in execute format('select * from %s()', called) loop
      return next tap;
    end loop;
  end loop;
end $$;

create function do_tap(name, text) returns setof text language sql as $$
  select _tap_call(_tap_find($1, $2, null), current_setting('client_min_messages') not in ('warning', 'error'))
$$;

create function do_tap(name) returns setof text language sql as $$ select do_tap($1, '^test') $$;
create function do_tap(text) returns setof text language sql as 'select do_tap(null, $1)';
create function do_tap() returns setof text language sql as $$ select do_tap(null, '^test') $$;

-- Makes the count stand as it did at an earlier moment.
create function _tap_rewind(results integer, failures integer) returns void language plpgsql as $$
begin
  perform setval('pg_temp._tap_number', results + 1, false);
  update pg_temp._tap_run set ran = results, failed = failures where true;
end $$;

-- Runs functions as one subtest with its own count, and undoes what they change.
create function _tap_subtest(functions text[], out lines text[], out passed boolean) language plpgsql as $$
declare
  called text;
  run record;
  is_over boolean := false;
  context text; detail text; hint text;
  in_schema text; in_table text; in_column text; in_constraint text; in_type text;
begin
  perform _tap_rewind(0, 0);
  foreach called in array functions loop
    lines := lines || array(select _tap_call(array[called]));
  end loop;
  select * into run from pg_temp._tap_run;
  passed := run.ran > 0 and run.failed = 0;
  lines := lines || array_remove(array[
    '1..' || run.ran,
    case
      when run.ran = 0 then '# No tests run!'
      when not passed then diag(format('Looks like you failed %s of %s', _tap_tests(run.failed), run.ran))
    end
  ], null);
  is_over := true;
  raise 'undo';
exception when others then
  if not is_over then
    get stacked diagnostics
      context = pg_exception_context, detail = pg_exception_detail, hint = pg_exception_hint,
      in_schema = schema_name, in_table = table_name, in_column = column_name,
      in_constraint = constraint_name, in_type = pg_datatype_name;
    passed := false;
    lines := lines || diag('Test died: ' || _tap_report(
      sqlstate, sqlerrm, context, detail, hint, in_schema, in_table, in_column, in_constraint, in_type
    ));
  end if;
end $$;

create function runtests(name, text) returns setof text language plpgsql as $$
declare
  setups text[] := _tap_find($1, '^setup', null);
  teardowns text[] := _tap_find($1, '^teardown', null);
  test text;
  run record;
  subtest record;
begin
  perform no_plan();
  perform _tap_rewind(0, 0);
  return query select _tap_call(_tap_find($1, '^startup', null));
  foreach test in array _tap_find($1, $2, '^(startup|shutdown|setup|teardown)') loop
    return next diag_test_name('Subtest: ' || test);
    select * into run from pg_temp._tap_run;
    subtest := _tap_subtest(setups || test || teardowns);
    return query select regexp_replace(unnest(subtest.lines), '^', '    ', 'gn');
    perform _tap_rewind(run.ran, run.failed);
    return next ok(subtest.passed, test);
  end loop;
  return query select _tap_call(_tap_find($1, '^shutdown', null));
  return query select finish();
  drop table pg_temp._tap_run;
  drop sequence pg_temp._tap_number;
end $$;

create function runtests(name) returns setof text language sql as $$ select runtests($1, '^test') $$;
create function runtests(text) returns setof text language sql as 'select runtests(null, $1)';
create function runtests() returns setof text language sql as $$ select runtests(null, '^test') $$;

-- The assertion that gave the TAP is taken out of the count, and its parts are tested instead.
create function check_test(text, boolean, text, text, text, boolean) returns setof text
language plpgsql as $$
declare
  passed boolean := $1 like 'ok%';
  subject text := coalesce($3, 'Test') || ' should ';
  about text := coalesce(substring($1 from '^(?:not )?ok \d+ - ([^\n]+)'), '');
  explanation text := concat(substring($1 from '^ok \d+ # ([^\n]+)'), array_to_string(array(
    select substr(line, 3) from unnest((string_to_array($1, E'\n'))[3 - passed::integer:]) as line
  ), E'\n'));
begin
  perform _tap_rewind(ran - 1, failed - (not passed)::integer) from pg_temp._tap_run;
  return next is(passed, $2, subject || case when $2 then 'pass' else 'fail' end);
  if $4 is not null then
    return next is(about, $4, subject || 'have the proper description');
  end if;
  if $5 is not null and $6 then
    return next matches(explanation, $5, subject || 'have the proper diagnostics');
  elsif $5 is not null then
    return next is(explanation, $5, subject || 'have the proper diagnostics');
  end if;
end $$;

create function check_test(text, boolean, text default null, text default null, text default null)
returns setof text language sql as 'select check_test($1, $2, $3, $4, $5, false)';
