-- What an older release let a project do to Supabase's schemas and roles.
alter table auth.sessions owner to postgres;
grant all on auth.sessions to supabase_auth_admin;
alter table storage.objects owner to postgres;
grant all on storage.objects to supabase_storage_admin;
create table auth.oauth_clients as select 1 as own;
drop function auth.email();
drop table storage.s3_multipart_uploads_parts;
drop role dashboard_user;
grant supabase_storage_admin to authenticator;

create table log (tag text);
create function note() returns event_trigger language plpgsql security definer as $$
begin
  insert into public.log values (tg_tag);
end
$$;
create event trigger note on ddl_command_end execute function note();
