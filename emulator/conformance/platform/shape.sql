-- What a project can observe of Supabase's own schemas, as one fact on each line.
with schemas as (
  select * from pg_namespace where nspname in ('auth', 'storage', 'realtime')
), relations as (
  select c.*, nspname || '.' || relname as name
  from pg_class c join schemas s on s.oid = relnamespace
  where relkind in ('r', 'p', 'S') and not relispartition
), functions as (
  -- Those that projects call. The rest are the services' own working parts.
  select p.*, nspname || '.' || proname as name
  from pg_proc p join schemas s on s.oid = pronamespace
  where nspname = 'auth' or proname in (
    'filename', 'foldername', 'extension', 'operation', 'allow_only_operation',
    'allow_any_operation', 'get_size_by_bucket', 'topic', 'send', 'send_binary', 'broadcast_changes'
  )
), objects (kind, name, owner, acl) as (
  select 'schema', nspname::text, nspowner, nspacl from schemas
  union all
  select 'relation', name, relowner, relacl from relations
  union all
  select 'function', name, proowner, coalesce(proacl, acldefault('f', proowner)) from functions
)
select format('owner %s %s: %s', kind, name, owner::regrole) from objects
union all
select format(
  'grant %s %s to %s: %s', kind, name,
  case grantee when 0 then 'public' else grantee::regrole::text end,
  string_agg(
    lower(privilege_type) || case when is_grantable then '*' else '' end,
    ' ' order by privilege_type
  )
)
from objects, aclexplode(acl)
where grantee <> owner
group by kind, name, grantee
union all
select format(
  'column %s %s: %s %s%s%s%s', name,
  lpad((row_number() over (partition by name order by attnum))::text, 2, '0'),
  attname, format_type(atttypid, atttypmod),
  case when attnotnull then ' not null' end,
  case when attgenerated <> '' or attidentity <> '' then ' generated' end,
  (
    select ' default ' || regexp_replace(pg_get_expr(adbin, adrelid), '::[a-z_. ]+', '', 'g')
    from pg_attrdef
    where (adrelid, adnum) = (attrelid, attnum) and attgenerated = ''
      and pg_get_expr(adbin, adrelid) not like 'NULL::%'
  )
)
from relations join pg_attribute on attrelid = relations.oid
where relkind <> 'S' and attnum > 0 and not attisdropped
union all
select format('row security %s', name) from relations where relrowsecurity
union all
select format(
  'foreign key %s %s: %s, on delete %s', name, conname, confrelid::regclass, confdeltype
)
from relations join pg_constraint on conrelid = relations.oid
where contype = 'f'
union all
select format(
  'enum %s.%s: %s', nspname, typname, string_agg(enumlabel, ' ' order by enumsortorder)
)
from pg_enum join pg_type t on t.oid = enumtypid join schemas s on s.oid = typnamespace
group by nspname, typname
union all
select format(
  'member %s of %s%s%s', member::regrole, roleid::regrole,
  case when admin_option then ', admin' end, case when inherit_option then ', inherits' end
)
from pg_auth_members
where member::regrole::text ~ '^(postgres|authenticator|supabase_.*)$'
