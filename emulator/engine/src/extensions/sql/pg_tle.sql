-- Extensions that are installed by SQL. As in pg_tle, each of an extension's files is a function of
-- this schema that returns its text, named "name.control", "name--version.sql" or
-- "name--from--to.sql". ddl/trusted_extension.rs reads those.

do $$
begin
  if to_regrole('pgtle_admin') is null then create role pgtle_admin nologin; end if;
end $$;
grant pgtle_admin to postgres;
grant usage on schema pgtle to public;
grant usage, create on schema pgtle to pgtle_admin;

create function _files(extension text) returns table (file text, source text, target text)
language sql stable as $$
  select proname::text, case when cardinality(parts) = 3 then parts[2] end, parts[cardinality(parts)]
  from pg_catalog.pg_proc, string_to_array(left(proname, -4), '--') as parts
  where pronamespace = 'pgtle'::regnamespace and proname like '%--%.sql' and parts[1] = extension
$$;

create function _has(file text) returns boolean language sql stable as $$
  select to_regprocedure(format('pgtle.%I()', file)) is not null
$$;

create function _write(file text, content text) returns void language plpgsql as $body$
begin
  if strpos(content, '$_pgtle_i_$') > 0 or strpos(content, '$_pgtle_o_$') > 0 then
    raise invalid_parameter_value using message = 'invalid character in extension definition';
  end if;
  execute format(
    'create or replace function pgtle.%I() returns text language sql as $_pgtle_o_$SELECT $_pgtle_i_$%s$_pgtle_i_$$_pgtle_o_$',
    file, content);
end $body$;

-- A line of a control file.
create function _setting(extension text, setting text) returns text language plpgsql stable as $$
declare
  control text;
begin
  execute format('select pgtle.%I()', extension || '.control') into control;
  return replace(substring(control from '(?:^|\n)' || setting || ' = E?''((?:[^'']|'''')*)'''), '''''', '''');
end $$;

create function _write_control(extension text, version text, description text, requires text)
returns void language sql as $$
  select pgtle._write(extension || '.control', format(
    e'default_version = %L\ncomment = %L\nrelocatable = false\nsuperuser = false\ntrusted = false\nrequires = %L\n',
    version, description, requires))
$$;

-- Takes the names and the values of a function's arguments.
create function _check(names text[], arguments text[]) returns void language plpgsql as $$
declare
  fault text;
begin
  for i in 1..cardinality(names) loop
    if arguments[i] is null then
      raise null_value_not_allowed using message = format('"%s" is a required argument', names[i]);
    end if;
    fault := case
      when names[i] = 'name' and arguments[i] !~ '^[A-Za-z0-9_@]+(-[A-Za-z0-9_@]+)*$' then 'name'
      when names[i] like '%vers%' and arguments[i] ~ '^$|^-|-$|--|/' then 'version name' end;
    if fault is not null then
      raise invalid_parameter_value using message = format('invalid extension %s: "%s"', fault, arguments[i]);
    end if;
  end loop;
  if exists (select from pg_catalog.pg_available_extensions where name = arguments[1]) then
    raise object_not_in_prerequisite_state using
      message = format('control file already exists for the %s extension', arguments[1]);
  end if;
end $$;

create function available_extensions(out name name, out default_version text, out comment text)
returns setof record language sql stable as $$
  select extension::name, pgtle._setting(extension, 'default_version'), pgtle._setting(extension, 'comment')
  from (
    select left(proname, -8) from pg_catalog.pg_proc
    where pronamespace = 'pgtle'::regnamespace and proname like '%.control' offset 0
  ) as controls (extension)
$$;

create function extension_update_paths(name name, out source text, out target text, out path text)
returns setof record language sql stable strict as $$
  with recursive
    files as (select * from pgtle._files(name)),
    versions (version) as (select target from files union select source from files where source is not null),
    walks (steps) as (
      select array[version] from versions
      union all
      select steps || files.target from walks join files
        on files.source = steps[cardinality(steps)] and files.target <> all (steps))
  select a.version, b.version, (
    select array_to_string(steps, '--') from walks
    where steps[1] = a.version and steps[cardinality(steps)] = b.version
    order by cardinality(steps), steps limit 1)
  from versions a, versions b where a.version <> b.version
$$;

create function available_extension_versions(
  out name name, out version text, out superuser boolean, out trusted boolean,
  out relocatable boolean, out schema name, out requires name[], out comment text)
returns setof record language sql stable as $$
  select e.name, v.version, false, false, false, null::name,
    string_to_array(pgtle._setting(e.name, 'requires'), ',')::name[], e.comment
  from pgtle.available_extensions() e, lateral (
    select target from pgtle._files(e.name) where source is null
    union
    select target from pgtle.extension_update_paths(e.name) p
    where p.path is not null and pgtle._has(format('%s--%s.sql', e.name, p.source))
  ) as v (version)
$$;

create function install_extension(name text, version text, description text, ext text, requires text[] default null)
returns boolean language plpgsql as $$
begin
  perform pgtle._check('{name, version, description, ext}', array[name, version, description, ext]);
  if pgtle._has(format('%s--%s.sql', name, version)) then
    raise duplicate_object using message = format('extension "%s" already installed', name);
  end if;
  perform pgtle._write(format('%s--%s.sql', name, version), ext);
  perform pgtle._write_control(name, version, description,
    array_to_string(array_remove(requires, 'pg_tle') || 'pg_tle'::text, ','));
  return true;
end $$;

create function install_extension_version_sql(name text, version text, ext text)
returns boolean language plpgsql as $$
begin
  perform pgtle._check('{name, version, ext}', array[name, version, ext]);
  if not pgtle._has(name || '.control') then
    raise object_not_in_prerequisite_state using message =
      format('could not find control function %I for extension %I in schema pgtle', name || '.control', name);
  elsif pgtle._has(format('%s--%s.sql', name, version)) then
    raise duplicate_object using message = format('version "%s" of extension "%s" already installed', version, name);
  end if;
  perform pgtle._write(format('%s--%s.sql', name, version), ext);
  return true;
end $$;

create function install_update_path(name text, fromvers text, tovers text, ext text)
returns boolean language plpgsql as $$
begin
  perform pgtle._check('{name, fromvers, tovers, ext}', array[name, fromvers, tovers, ext]);
  if pgtle._has(format('%s--%s--%s.sql', name, fromvers, tovers)) then
    raise duplicate_object using
      message = format('extension "%s" update path "%s-%s" already installed', name, fromvers, tovers);
  end if;
  perform pgtle._write(format('%s--%s--%s.sql', name, fromvers, tovers), ext);
  return true;
end $$;

create function set_default_version(name text, version text) returns boolean language plpgsql as $$
begin
  perform pgtle._check('{name, version}', array[name, version]);
  if not exists (select from pgtle.available_extension_versions() e where e.name = $1 and e.version = $2) then
    raise undefined_object using message = 'extension and version do not exist';
  end if;
  perform pgtle._write_control(name, version, pgtle._setting(name, 'comment'), pgtle._setting(name, 'requires'));
  return true;
end $$;

create function uninstall_extension(extname text) returns boolean language plpgsql strict as $$
declare
  doomed text;
begin
  if not pgtle._has(extname || '.control') then
    raise no_data_found using message = format('Extension %s does not exist', extname);
  end if;
  for doomed in select extname || '.control' union all select file from pgtle._files(extname) loop
    execute format('drop function pgtle.%I()', doomed);
  end loop;
  return true;
end $$;

create function uninstall_extension(extname text, version text) returns boolean language plpgsql strict as $$
declare
  is_default boolean := exists (
    select from pgtle.available_extensions() where name = extname and default_version = $2);
  doomed text;
begin
  if (select count(*) from pgtle.available_extension_versions() where name = extname) <= 1 then
    if not is_default then
      raise 'Version % of extension % is not installed and therefore can not be uninstalled', extname, $2;
    end if;
    return pgtle.uninstall_extension(extname);
  elsif is_default then
    raise 'Can not uninstall default version of extension %, use set_default_version to update the default to another available version and retry', extname;
  end if;
  for doomed in select file from pgtle._files(extname) where $2 in (source, target) loop
    execute format('drop function pgtle.%I()', doomed);
  end loop;
  return true;
end $$;

create function uninstall_extension_if_exists(extname text) returns boolean language sql strict as $$
  select case when pgtle._has(extname || '.control') then pgtle.uninstall_extension(extname) else false end
$$;

create function uninstall_update_path(extname text, fromvers text, tovers text)
returns boolean language plpgsql strict as $$
begin
  if not pgtle._has(format('%s--%s--%s.sql', extname, fromvers, tovers)) then
    raise no_data_found using message = format('Extension %s does not exist', extname);
  end if;
  execute format('drop function pgtle.%I()', format('%s--%s--%s.sql', extname, fromvers, tovers));
  return true;
end $$;

create function uninstall_update_path_if_exists(extname text, fromvers text, tovers text)
returns boolean language sql strict as $$
  select case when pgtle._has(format('%s--%s--%s.sql', extname, fromvers, tovers))
    then pgtle.uninstall_update_path(extname, fromvers, tovers) else false end
$$;

revoke execute on all functions in schema pgtle from public;
grant execute on all functions in schema pgtle to pgtle_admin;
grant execute on function _files, _has, _setting, available_extensions, available_extension_versions,
  extension_update_paths to public;
