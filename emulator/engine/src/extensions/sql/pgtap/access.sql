-- Assertions on roles, owners, privileges and policies.

select _tap_define('is_superuser/isnt_superuser', 'object [about]', $$
  _tap_holds(
    (select @not rolsuper from pg_roles where rolname = @object), @about, 'User ' || @name || ' does not exist'
  )$$,
  'User {@name} should @not be a super user');

select _tap_define(
  assertion, 'object columns [about] | object column [about]',
  format($$
    case when @object not in (select rolname from pg_roles)
      then _tap_holds(null, @about, 'Role ' || @name || ' does not exist')
      else _tap_unless(@about, _tap_list(%L || @name || ' role', array(
        select quote_ident(it) from unnest(@columns) as it
        where it %s (
          select pg_get_userbyid(member) from pg_auth_members where pg_get_userbyid(roleid) = @object
        )
      )))
    end$$, heading, complaint),
  wording || ' members of role {@name}'
)
from (values
  ('is_member_of', 'not in', 'Members missing from the ', 'Should have'),
  ('isnt_member_of', 'in', 'Members, who should not be in ', 'Should not have')
) as claims (assertion, complaint, heading, wording);

select _tap_define(
  word || '_owner_is', form || ' role [about]',
  format(
    $$_tap_equals(pg_get_userbyid((select %s)), @role, @about, %L || ' ' || %s || ' ' || %L)$$,
    owner, noun, called, case when word in ('index', 'type') then 'not found' else 'does not exist' end
  ),
  format('%s {%s} should be owned by {_tap_name(@role)}', noun, called)
)
from (
  values
    ('db', 'Database', 'object', '@name', 'datdba from pg_database where datname = @object'),
    ('schema', 'Schema', 'object', '@name', 'nspowner from pg_namespace where nspname = @object'),
    ('language', 'Language', 'object', '@name', 'lanowner from pg_language where lanname = @object'),
    ('tablespace', 'Tablespace', 'object', '@name', 'spcowner from pg_tablespace where spcname = @object'),
    ('function', 'Function', '[schema] object args', '@signature', 'proowner from @routine'),
    ('type', 'Type', '[schema] object', '@name',
      $$typowner from pg_type where oid = (select _tap_type(@schema, @object, 'bcdpemr'))$$),
    ('index', 'Index', '[schema] object index', $$_tap_name(@index) || ' ON ' || @name$$,
      'relowner from pg_class where oid = (select _tap_index(@schema, @object, @index))')
  union all
  select replace(lower(replace(noun, ' type', '')), ' ', '_'), noun, '[schema] object', '@name',
    format('relowner from pg_class where oid = (select _tap_relation(@schema, @object, %L))', kinds)
  from (values
    ('Relation', null), ('Table', 'rp'), ('View', 'v'), ('Materialized view', 'm'), ('Sequence', 'S'),
    ('Foreign table', 'f'), ('Composite type', 'c')
  ) as relations (noun, kinds)
) as owners (word, noun, form, called, owner);

-- `target` holds the arguments that come between the role and the privilege in `has_*_privilege`.
create function _tap_privileges(
  kind text, target text[], role name, possible text[], want name[], about text, called text
) returns text language plpgsql as $$
declare
  have name[];
begin
  begin
    execute format(
      'select array(select it::name from unnest($3) as it where has_%s_privilege($1, $2[1], %s it))',
      kind, case when kind = 'column' then '$2[2],' end
    ) into have using role, target, possible;
  exception
    when undefined_table then
      return _tap_holds(null, about, format(
        '%s %s does not exist', case kind when 'sequence' then 'Sequence' else 'Table' end, target[1]
      ));
    when undefined_object or undefined_column or undefined_function or invalid_schema_name
      or invalid_catalog_name then
      return _tap_holds(null, about, case
        when role <> 'public' and role not in (select rolname from pg_roles) then 'Role ' || _tap_name(role)
        else initcap(kind) || ' ' || called
      end || ' does not exist');
  end;
  -- A privilege is a keyword, and not a name to be quoted.
  return regexp_replace(_tap_just('privileges', have, want, about), '^(# {9})"(.*)"$', '\1\2', 'gn');
end $$;

select _tap_define(
  kind || '_privs_are', form || ' role wanted:_name [about]',
  format('_tap_privileges(%L, array[%s]::text[], @role, %L, @wanted, @about, %s)', kind, target, possible, called),
  format(
    $$Role {_tap_name(@role)} should be granted {coalesce(nullif(array_to_string(@wanted, ', '), ''), 'no privileges')} on %s {%s}$$,
    case kind when 'any_column' then 'any column in' else kind end, called
  )
)
from (values
  ('database', 'object', '@object', '@name', '{CONNECT,CREATE,TEMPORARY}'),
  ('schema', 'object', '@object', '@name', '{CREATE,USAGE}'),
  ('table', '[schema] object', '@name', '@name', '{DELETE,INSERT,REFERENCES,SELECT,TRIGGER,TRUNCATE,UPDATE}'),
  ('sequence', '[schema] object', '@name', '@name', '{SELECT,UPDATE,USAGE}'),
  ('any_column', '[schema] object', '@name', '@name', '{INSERT,REFERENCES,SELECT,UPDATE}'),
  ('column', '[schema] object column', '@name, @column', '@field', '{INSERT,REFERENCES,SELECT,UPDATE}'),
  ('function', '[schema] object args', '@signature', '@signature', '{EXECUTE}')
) as kinds (kind, form, target, called, possible);

-- PUBLIC is not a role, so a policy for everyone has none.
select _tap_define('policy_roles_are', '[schema] object part roles [about]', $$
  _tap_just('policy roles', array(
    select rolname from pg_policy join pg_roles on pg_roles.oid = any (polroles)
    where polrelid = @table and polname = @part
  ), @roles, @about)$$,
  'Policy {_tap_name(@part)} for table {@name} should have the correct roles');

select _tap_define('policy_cmd_is', '[schema] object part text [about]', $$
  is((
    select (array['SELECT', 'INSERT', 'UPDATE', 'DELETE', 'ALL'])[strpos('rawd*', polcmd::text)]
    from pg_policy where polrelid = @table and polname = @part
  ), upper(@text), @about)$$,
  'Policy {_tap_name(@part)} for table {@name} should apply to {upper(@text)} command');
