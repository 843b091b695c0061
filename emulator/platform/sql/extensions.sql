-- The extensions that a new Supabase database has, and its database webhooks.

create extension supabase_vault;
create extension pg_stat_statements with schema extensions;
create extension pg_net with schema extensions;

create schema supabase_functions authorization supabase_functions_admin;

create table supabase_functions.hooks (
  id bigserial primary key,
  hook_table_id integer not null,
  hook_name text not null,
  created_at timestamptz not null default now(),
  request_id bigint
);

-- A trigger's arguments are the URL, the method, and optionally headers, query parameters and a
-- timeout. The dashboard writes 'null' for one that is left out.
create function supabase_functions.http_request() returns trigger
language plpgsql security definer set search_path = supabase_functions as $$
declare
  given text[] := array_replace(tg_argv, 'null', null);
  headers jsonb := coalesce(given[2], '{"Content-Type": "application/json"}');
  params jsonb := coalesce(given[3], '{}');
  timeout integer := coalesce(given[4], '1000');
  request bigint;
begin
  if given[0] is null or given[1] is null then
    raise exception '% argument is missing', case when given[0] is null then 'url' else 'method' end;
  elsif given[1] = 'GET' then
    request := net.http_get(given[0], params, headers, timeout);
  elsif given[1] = 'POST' then
    request := net.http_post(
      given[0],
      jsonb_build_object(
        'type', tg_op, 'schema', tg_table_schema, 'table', tg_table_name,
        'record', new, 'old_record', old
      ),
      params, headers, timeout
    );
  else
    raise exception 'method argument % is invalid', given[1];
  end if;
  insert into hooks (hook_table_id, hook_name, request_id) values (tg_relid, tg_name, request);
  return new;
end
$$;

alter table supabase_functions.hooks owner to supabase_functions_admin;
alter function supabase_functions.http_request owner to supabase_functions_admin;
grant usage on schema supabase_functions to postgres, anon, authenticated, service_role;
grant all on supabase_functions.hooks to postgres, anon, authenticated, service_role;

-- Postgres's own trigger functions.

create function pg_catalog.suppress_redundant_updates_trigger() returns trigger
language plpgsql as $$
begin
  return case when new::text <> old::text then new end;
end
$$;

-- Its arguments are the tsvector column, the configuration, and the text columns.
create function pg_catalog.tsvector_update_trigger() returns trigger language plpgsql as $$
declare
  words text := (select string_agg(to_jsonb(new) ->> name, ' ') from unnest(tg_argv[2:]) as name);
  vector tsvector := to_tsvector(tg_argv[1]::regconfig, coalesce(words, ''));
begin
  return jsonb_populate_record(new, jsonb_build_object(tg_argv[0], vector::text));
end
$$;

create function pg_catalog.ts_stat(query text)
returns table (word text, ndoc integer, nentry integer)
language plpgsql strict as $$
begin
  return query execute format(
    'select lexeme, count(*)::int, sum(coalesce(cardinality(positions), 1))::int
     from (%s) documents (document), unnest(document) group by lexeme',
    query);
end $$;
