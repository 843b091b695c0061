-- Data from the Supabase emulator, for a database that has had the same migrations.
-- It REPLACES the rows of every table that it names, in one transaction.
-- Load it with: psql -v ON_ERROR_STOP=1 -f FILE DATABASE_URL

begin;
set local client_encoding = 'UTF8';
set local statement_timeout = 0;
-- The rows already show what triggers did, and they come in no order of foreign keys.
set local session_replication_role = replica;

-- Supabase's own tables differ between its versions, so they take the columns that both sides have.
create function pg_temp.load_rows(target text, names text[], cells json) returns void
language plpgsql as $$
declare
  columns text;
  expressions text;
  absent text[];
begin
  if to_regclass(target) is null then
    raise warning 'skipped %: this database has no such table', target;
    return;
  end if;
  select
    string_agg(quote_ident(attname), ', ' order by place),
    string_agg('(r ->> ' || place - 1 || ')::' || format_type(atttypid, atttypmod), ', ' order by place),
    array_agg(name) filter (where attname is null)
  into columns, expressions, absent
  from unnest(names) with ordinality as given (name, place)
  left join pg_attribute on attrelid = to_regclass(target) and attname = name and attgenerated = '';
  if absent is not null then
    raise warning 'skipped columns of % that this database does not take: %', target, absent;
  end if;
  execute format('delete from %s where true', target);
  execute format(
    'insert into %s (%s) overriding system value select %s from json_array_elements($1) as r',
    target, columns, expressions
  ) using cells;
end $$;
