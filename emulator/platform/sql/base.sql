-- What a Supabase database holds before any service adds its schema.

-- Roles. `supabase_admin` and `postgres` come with every database.

create role anon nologin inherit;
create role authenticated nologin inherit;
create role service_role nologin inherit bypassrls;
create role authenticator login noinherit;
create role dashboard_user createdb createrole replication;
create role pgbouncer login;
create role supabase_auth_admin login noinherit createrole;
create role supabase_functions_admin login noinherit createrole;
create role supabase_read_only_user login bypassrls;
create role supabase_realtime_admin noinherit;
create role supabase_replication_admin login replication;
create role supabase_storage_admin login noinherit createrole;

grant anon, authenticated, service_role to authenticator, supabase_storage_admin;
grant anon, authenticated, service_role, authenticator to postgres with admin option;
grant pg_monitor, pg_read_all_data to postgres with admin option;
grant pg_read_all_data to supabase_read_only_user;

-- Projects in the wild put policies and triggers on the services' tables, which takes ownership.
grant supabase_auth_admin, supabase_functions_admin, supabase_realtime_admin, supabase_storage_admin
  to postgres;

alter role anon set statement_timeout = '3s';
alter role authenticated set statement_timeout = '8s';
alter role authenticator set statement_timeout = '8s';
alter role authenticator set lock_timeout = '8s';
alter role postgres set search_path = "$user", public, extensions;
alter role supabase_admin set search_path = "$user", public, auth, extensions;
alter role supabase_auth_admin set search_path = auth;
alter role supabase_functions_admin set search_path = supabase_functions;
alter role supabase_storage_admin set search_path = storage;

-- Whatever is made in `public` is open to the API roles, so row security is the only guard.

grant usage on schema public to postgres, anon, authenticated, service_role;

alter default privileges for role postgres, supabase_admin in schema public
  grant all on tables to postgres, anon, authenticated, service_role;
alter default privileges for role postgres, supabase_admin in schema public
  grant all on sequences to postgres, anon, authenticated, service_role;
alter default privileges for role postgres, supabase_admin in schema public
  grant all on functions to postgres, anon, authenticated, service_role;

create schema extensions authorization postgres;
grant usage on schema extensions to anon, authenticated, service_role;
create extension "uuid-ossp" with schema extensions;
create extension pgcrypto with schema extensions;

create publication supabase_realtime;
alter publication supabase_realtime owner to postgres;

create schema supabase_migrations authorization postgres;

create table supabase_migrations.schema_migrations (
  version text primary key,
  statements text[],
  name text
);

alter table supabase_migrations.schema_migrations owner to postgres;

-- GraphQL answers as Supabase does while its extension is off.

create schema graphql;
create schema graphql_public;
grant usage on schema graphql, graphql_public to postgres, anon, authenticated, service_role;

create function graphql_public.graphql(
  "operationName" text default null,
  query text default null,
  variables jsonb default null,
  extensions jsonb default null
) returns jsonb language sql as $$
  select '{"errors": [{"message": "pg_graphql extension is not enabled."}]}'::jsonb
$$;
