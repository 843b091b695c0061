-- Supabase's roles, owners and grants. `postgres` does not own the services' schemas: it has
-- grants there, and the engine's `supautils` module lets it manage their policies and triggers.

create role supabase_privileged_role;
create role supabase_etl_admin login replication bypassrls;

do $$
begin
  -- An extension's script runs only when it is created.
  if to_regclass('cron.job') is not null then
    revoke all on cron.job from postgres;
    grant select on cron.job to postgres with grant option;
    revoke trigger on cron.job_run_details from postgres;
  end if;
end
$$;

revoke supabase_auth_admin, supabase_realtime_admin, supabase_storage_admin from postgres;
grant supabase_privileged_role to postgres, supabase_etl_admin;
grant pg_create_subscription to postgres with admin option;
grant pg_monitor to supabase_etl_admin, supabase_read_only_user;
grant pg_read_all_data to supabase_etl_admin;
grant anon, authenticated, service_role to supabase_realtime_admin;

-- Both or neither, since storage must be able to act as the API's roles.
do $$
begin
  grant authenticator to supabase_storage_admin;
  revoke anon, authenticated, service_role from supabase_storage_admin;
end
$$;

grant all on schema auth to dashboard_user;
grant all on all tables in schema auth to postgres, dashboard_user;
grant all on all sequences in schema auth to dashboard_user;
grant execute on function auth.email(), auth.jwt(), auth.role(), auth.uid() to dashboard_user;
grant execute on function auth.jwt() to postgres;
revoke all on auth.schema_migrations from postgres, dashboard_user;
grant select on auth.schema_migrations to postgres with grant option;

grant all on schema storage to dashboard_user;
grant all on schema storage to supabase_storage_admin with grant option;
grant usage on schema storage to postgres with grant option;
revoke all on storage.migrations, storage.s3_multipart_uploads, storage.s3_multipart_uploads_parts
  from postgres;
grant all on storage.buckets_analytics to anon, authenticated, service_role;
grant select
  on storage.buckets_vectors, storage.vector_indexes,
    storage.iceberg_namespaces, storage.iceberg_tables
  to anon, authenticated, service_role;
grant all
  on storage.iceberg_namespaces, storage.iceberg_tables,
    storage.bucket_lifecycle_states, storage.lifecycle_abandoned_artifacts
  to service_role;
grant select on storage.bucket_lifecycle_states, storage.lifecycle_abandoned_artifacts to postgres;

grant all on schema realtime to supabase_realtime_admin with grant option;
grant usage on schema realtime to postgres with grant option;
alter table realtime.subscription owner to supabase_realtime_admin;
alter function realtime.to_regrole(text) owner to supabase_realtime_admin;
alter function realtime.topic() owner to supabase_realtime_admin;
alter function realtime.send(jsonb, text, text, boolean) owner to supabase_realtime_admin;
alter function realtime.send_binary(bytea, text, text, boolean) owner to supabase_realtime_admin;
alter function realtime.broadcast_changes(text, text, text, text, text, record, record, text)
  owner to supabase_realtime_admin;
grant all on realtime.messages, realtime.subscription to postgres, dashboard_user;
grant all on all sequences in schema realtime to postgres, dashboard_user;
grant execute on all functions in schema realtime to postgres, dashboard_user;
grant select on realtime.subscription to anon, authenticated, service_role;
grant usage on all sequences in schema realtime to anon, authenticated, service_role;
