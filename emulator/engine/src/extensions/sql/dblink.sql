-- The emulator connects to no other database. A connection that Postgres itself refuses gets
-- Postgres's error, which callers catch to go on without one.

create function dblink_connect(text, text) returns text language plpgsql strict as $$
begin
  if $2 !~ 'password\s*=|://[^/@]*:[^/@]+@'
    and not (select rolsuper from pg_catalog.pg_roles where rolname = current_user) then
    raise sqlstate '2F003' using
      message = 'password or GSSAPI delegated credentials required',
      detail = 'Non-superusers must provide a password in the connection string or send delegated GSSAPI credentials.';
  end if;
  raise feature_not_supported using message = 'connecting with dblink is not supported by the emulator';
end $$;

create function dblink_connect(text) returns text language sql strict return dblink_connect('', $1);
