-- The plan, the count of results, and the lines of TAP. Every assertion ends in `ok`.
--
-- What a session has planned and run is one row of a temporary table, so a rollback undoes it.
-- A result's number comes from a sequence, so the numbers go on past a rollback to a savepoint.

create function pgtap_version() returns numeric language sql immutable as 'select 1.3';

create function pg_version() returns text language sql immutable
as $$ select current_setting('server_version') $$;

create function pg_version_num() returns integer language sql immutable
as $$ select current_setting('server_version_num')::integer $$;

create function os_name() returns text language sql immutable as $$ select 'Linux'::text $$;

create function diag(msg text) returns text language sql strict
as $$ select '# ' || regexp_replace(msg, E'\r\n|\n|\r', E'\n# ', 'g') $$;

create function diag(msg anyelement) returns text language sql as 'select diag(msg::text)';

create function diag(variadic text[]) returns text language sql
as $$ select diag(array_to_string($1, '')) $$;

create function diag(variadic anyarray) returns text language sql
as $$ select diag(array_to_string($1, '')) $$;

create function collect_tap(variadic text[]) returns text language sql
as $$ select array_to_string($1, E'\n') $$;

create function collect_tap(varchar[]) returns text language sql
as $$ select array_to_string($1, E'\n') $$;

create function plan(integer) returns text language plpgsql strict as $$
begin
  if to_regclass('pg_temp._tap_run') is not null then
    raise 'You tried to plan twice!';
  end if;
  -- The two arrays are a stack of TODOs, newest first. A count of -1 lasts until `todo_end`.
  create temp table _tap_run (
    planned integer, ran integer, failed integer, todo_counts integer[], todo_reasons text[]
  );
  create temp sequence _tap_number;
  grant all on pg_temp._tap_run, pg_temp._tap_number to public;
  insert into pg_temp._tap_run values ($1, null, 0, '{}', '{}');
  return '1..' || $1;
end $$;

create function no_plan() returns setof boolean language plpgsql as $$
begin
  perform plan(0);
end $$;

create function num_failed() returns integer language plpgsql as $$
begin
  return (select failed from pg_temp._tap_run);
end $$;

create function _tap_tests(integer) returns text language sql immutable
as $$ select $1 || case $1 when 1 then ' test' else ' tests' end $$;

create function finish(exception_on_failure boolean default null) returns setof text
language plpgsql as $$
declare
  run record;
begin
  select * into run from pg_temp._tap_run;
  if run.ran is null then
    raise '# No tests run!';
  elsif run.planned = 0 then
    return next '1..' || run.ran;
  elsif run.planned <> run.ran then
    return next diag(format('Looks like you planned %s but ran %s', _tap_tests(run.planned), run.ran));
    return;
  end if;
  if run.failed > 0 and exception_on_failure then
    raise '% failed of %', _tap_tests(run.failed), run.ran;
  elsif run.failed > 0 then
    return next diag(format('Looks like you failed %s of %s', _tap_tests(run.failed), run.ran));
  end if;
end $$;

create function ok(boolean, text) returns text language plpgsql as $$
declare
  about text := nullif($2, '');
  number integer;
  excuse text;
  remaining integer;
  line text;
begin
  if to_regclass('pg_temp._tap_run') is null then
    raise 'You tried to run a test without a plan! Gotta have a plan';
  end if;
  number := nextval('pg_temp._tap_number');
  update pg_temp._tap_run
  set ran = number, failed = failed + ($1 is not true and todo_counts = '{}')::integer
  where true
  returning todo_reasons[1], todo_counts[1] into excuse, remaining;
  if remaining > 0 then
    perform _tap_end_todo(1);
    perform _tap_todo(remaining - 1, excuse);
  end if;
  line := concat('ok ', number, ' - ' || substr(diag(about), 3), ' ' || diag('TODO ' || excuse));
  if $1 then
    return line;
  end if;
  return concat_ws(
    E'\n',
    'not ' || line,
    diag(concat(
      'Failed ', case when excuse is not null then '(TODO) ' end, 'test ', number, ': "' || about || '"'
    )),
    case when $1 is null then diag('    (test result was NULL)') end
  );
end $$;

create function ok(boolean) returns text language sql as 'select ok($1, null)';

-- A result, with its explanation if it is a failure.
create function _tap_result(passed boolean, about text, why text) returns text language sql
as $$ select concat_ws(E'\n', ok(passed, about), case when passed is not true then diag(why) end) $$;

create function _tap_todo(count integer, why text) returns setof boolean language plpgsql as $$
begin
  update pg_temp._tap_run
  set todo_counts = coalesce(count, 1) || todo_counts,
    todo_reasons = array_prepend(coalesce(why, ''), todo_reasons)
  where count is distinct from 0;
end $$;

create function _tap_end_todo(place integer) returns void language plpgsql as $$
begin
  if place is null then
    raise 'todo_end() called without todo_start()';
  end if;
  update pg_temp._tap_run
  set todo_counts = todo_counts[:place - 1] || todo_counts[place + 1:],
    todo_reasons = todo_reasons[:place - 1] || todo_reasons[place + 1:]
  where true;
end $$;

create function todo(why text, how_many integer) returns setof boolean language sql
as 'select _tap_todo(how_many, why)';

create function todo(how_many integer, why text) returns setof boolean language sql
as 'select _tap_todo(how_many, why)';

create function todo(why text) returns setof boolean language sql as 'select _tap_todo(1, why)';

create function todo(how_many integer) returns setof boolean language sql
as 'select _tap_todo(how_many, null)';

create function todo_start(text) returns setof boolean language sql as 'select _tap_todo(-1, $1)';

create function todo_start() returns setof boolean language sql as 'select _tap_todo(-1, null)';

create function todo_end() returns setof boolean language plpgsql as $$
begin
  perform _tap_end_todo((select array_position(todo_counts, -1) from pg_temp._tap_run));
end $$;

create function in_todo() returns boolean language plpgsql as $$
begin
  return (select todo_counts <> '{}' from pg_temp._tap_run);
end $$;

create function skip(why text, how_many integer) returns text language sql as $$
  select coalesce(string_agg(ok(true) || ' ' || diag(concat_ws(' ', 'SKIP', why)), E'\n'), '')
  from generate_series(1, how_many)
$$;

create function skip(text) returns text language sql as 'select skip($1, 1)';
create function skip(integer, text) returns text language sql as 'select skip($2, $1)';
create function skip(integer) returns text language sql as 'select skip(null::text, $1)';
