-- The system relations that are a query over others. A line `--: names` starts each.
-- A result goes to the column of its name, and the other columns are NULL.

--: pg_user
select rolname as usename, oid as usesysid, rolcreatedb as usecreatedb, rolsuper as usesuper,
  rolreplication as userepl, rolbypassrls as usebypassrls, rolpassword as passwd,
  rolvaliduntil as valuntil, rolconfig as useconfig
from pg_roles where rolcanlogin

--: pg_shadow
select usename, usesysid, usecreatedb, usesuper, userepl, usebypassrls, valuntil, useconfig
from pg_user

--: pg_group
select rolname as groname, r.oid as grosysid,
  array(select member from pg_auth_members where roleid = r.oid) as grolist
from pg_roles r where not rolcanlogin

--: pg_init_privs
-- Postgres notes each list as it is at the start, and here no one can change these.
with lists (objoid, classoid, initprivs) as (
  select oid, tableoid, proacl from pg_proc where oid < 16384
  union all select oid, tableoid, relacl from pg_class where relnamespace = 11
  union all select oid, tableoid, nspacl from pg_namespace where oid = 11
  union all select oid, tableoid, proacl from pg_proc
    where oid in (select objid from pg_depend where deptype = 'e')
  union all select oid, tableoid, relacl from pg_class
    where oid in (select objid from pg_depend where deptype = 'e')
)
select *, 0 as objsubid, case when objoid < 16384 then 'i' else 'e' end as privtype
from lists where initprivs is not null

--: pg_shdepend
with objects (classid, objid, owner, acl) as (
  select tableoid, oid, relowner, relacl from pg_class where relkind not in ('i', 'I', 'c')
  union all select tableoid, oid, proowner, proacl from pg_proc
  union all select tableoid, oid, nspowner, nspacl from pg_namespace
  union all select tableoid, oid, typowner, typacl from pg_type where typtype in ('d', 'e')
  union all select tableoid, oid, defaclrole, defaclacl from pg_default_acl
), links (classid, objid, refobjid, deptype) as (
  select classid, objid, owner, 'o' from objects
  union select classid, objid, grantee, 'a' from objects, aclexplode(acl) where grantee <> owner
  union select tableoid, oid, unnest(polroles), 'r' from pg_policy
)
select *, (select oid from pg_database where datname = current_database()) as dbid, 0 as objsubid,
  'pg_authid'::regclass::oid as refclassid
from links where refobjid >= 12000

--: pg_stat_xact_all_tables
table pg_stat_xact_user_tables

--: pg_statio_all_tables pg_statio_user_tables
select relid, schemaname, relname, 0 as heap_blks_read, 0 as heap_blks_hit, 0 as idx_blks_read,
  0 as idx_blks_hit
from pg_stat_user_tables

--: pg_statio_all_indexes pg_statio_user_indexes
select relid, indexrelid, schemaname, relname, indexrelname, 0 as idx_blks_read, 0 as idx_blks_hit
from pg_stat_user_indexes

--: pg_statio_all_sequences pg_statio_user_sequences
select c.oid as relid, nspname as schemaname, relname, 0 as blks_read, 0 as blks_hit
from pg_class c join pg_namespace n on n.oid = relnamespace where relkind = 'S'

--: pg_stat_database_conflicts
select oid as datid, datname, 0 as confl_tablespace, 0 as confl_lock, 0 as confl_snapshot,
  0 as confl_bufferpin, 0 as confl_deadlock, 0 as confl_active_logicalslot
from pg_database

--: pg_stat_ssl pg_stat_gssapi
select pid, false as ssl, false as gss_authenticated, false as encrypted,
  false as credentials_delegated
from pg_stat_activity

--: pg_stat_archiver
select 0 as archived_count, 0 as failed_count

--: pg_stat_bgwriter
select 0 as buffers_clean, 0 as maxwritten_clean, 0 as buffers_alloc

--: pg_stat_checkpointer
select 0 as num_timed, 0 as num_requested, 0 as restartpoints_timed, 0 as restartpoints_req,
  0 as restartpoints_done, 0::float8 as write_time, 0::float8 as sync_time, 0 as buffers_written

--: pg_stat_wal
select 0 as wal_records, 0 as wal_fpi, 0::numeric as wal_bytes, 0 as wal_buffers_full,
  0 as wal_write, 0 as wal_sync, 0::float8 as wal_write_time, 0::float8 as wal_sync_time

--: information_schema_catalog_name
select current_database() as catalog_name

--: applicable_roles
select pg_get_userbyid(member) as grantee, pg_get_userbyid(roleid) as role_name,
  case when admin_option then 'YES' else 'NO' end as is_grantable
from (
  select member, roleid, admin_option from pg_auth_members
  union select datdba, 'pg_database_owner'::regrole::oid, false from pg_database
    where datname = current_database()
) as grants
where pg_has_role(member, 'usage')

--: administrable_role_authorizations
select * from information_schema.applicable_roles where is_grantable = 'YES'

--: character_sets
select 'UTF8' as character_set_name, 'UCS' as character_repertoire, 'UTF8' as form_of_use,
  current_database() as default_collate_catalog

--: collations collation_character_set_applicability
select current_database() as collation_catalog, 'pg_catalog' as collation_schema,
  collname as collation_name, 'NO PAD' as pad_attribute, 'UTF8' as character_set_name
from pg_collation

--: column_udt_usage
select * from information_schema.columns
where pg_has_role((select typowner from pg_type
  where oid = to_regtype(format('%I.%I', udt_schema, udt_name))), 'usage')

--: column_domain_usage
select * from information_schema.columns where domain_name is not null

--: domain_udt_usage
table information_schema.domains

--: domain_constraints
select current_database() as constraint_catalog, nspname as constraint_schema,
  conname as constraint_name, current_database() as domain_catalog, nspname as domain_schema,
  typname as domain_name, 'NO' as is_deferrable, 'NO' as initially_deferred
from pg_constraint join pg_type t on t.oid = contypid join pg_namespace n on n.oid = typnamespace

--: constraint_table_usage
select current_database() as table_catalog,
  used.nspname as table_schema, relname as table_name, current_database() as constraint_catalog,
  home.nspname as constraint_schema, conname as constraint_name
from pg_constraint
join pg_class c on c.oid = case contype when 'f' then confrelid else conrelid end
join pg_namespace used on used.oid = relnamespace
join pg_namespace home on home.oid = connamespace
where contype in ('f', 'p', 'u') and pg_has_role(relowner, 'usage')

--: triggered_update_columns
select current_database() as trigger_catalog, nspname as trigger_schema, tgname as trigger_name,
  current_database() as event_object_catalog, nspname as event_object_schema,
  relname as event_object_table, attname as event_object_column
from pg_trigger
join pg_class c on c.oid = tgrelid
join pg_namespace n on n.oid = relnamespace
join pg_attribute on attrelid = tgrelid and attnum = any (tgattr)
where pg_has_role(relowner, 'usage') or has_column_privilege(c.oid, attnum, 'insert, update, references')

--: view_column_usage
select current_database() as view_catalog, home.nspname as view_schema, v.relname as view_name,
  current_database() as table_catalog, used.nspname as table_schema, t.relname as table_name,
  attname as column_name
from pg_depend
join pg_rewrite r on (r.tableoid, r.oid) = (classid, objid)
join pg_class v on v.oid = ev_class and v.relkind = 'v'
join pg_class t on (t.tableoid, t.oid) = (refclassid, refobjid) and t.relkind in ('r', 'v', 'p')
join pg_attribute on (attrelid, attnum) = (t.oid, refobjsubid)
join pg_namespace home on home.oid = v.relnamespace
join pg_namespace used on used.oid = t.relnamespace
where pg_has_role(t.relowner, 'usage')

--: view_routine_usage
select current_database() as table_catalog, home.nspname as table_schema, relname as table_name,
  current_database() as specific_catalog, used.nspname as specific_schema,
  proname || '_' || p.oid as specific_name
from pg_depend
join pg_rewrite r on (r.tableoid, r.oid) = (classid, objid)
join pg_class v on v.oid = ev_class and relkind = 'v'
join pg_proc p on (p.tableoid, p.oid) = (refclassid, refobjid)
join pg_namespace home on home.oid = relnamespace
join pg_namespace used on used.oid = pronamespace
where pg_has_role(proowner, 'usage')

--: user_defined_types
select current_database() as user_defined_type_catalog, nspname as user_defined_type_schema,
  relname as user_defined_type_name, 'STRUCTURED' as user_defined_type_category,
  'YES' as is_instantiable
from pg_class join pg_namespace n on n.oid = relnamespace
where relkind = 'c' and has_type_privilege(reltype, 'usage')

--: attributes
select current_database() as udt_catalog, home.nspname as udt_schema, relname as udt_name,
  attname as attribute_name, attnum as ordinal_position, 'YES' as is_nullable,
  case
    when t.typcategory = 'A' then 'ARRAY'
    when t.typnamespace = 11 then format_type(t.oid, null)
    else 'USER-DEFINED'
  end as data_type,
  case when t.oid in (1042, 1043) and atttypmod > 0 then atttypmod - 4 end as character_maximum_length,
  case when t.oid in (25, 1042, 1043) then
    case when atttypmod > 0 then (atttypmod - 4) * 4 else 1073741824 end
  end as character_octet_length,
  case t.oid when 21 then 16 when 23 then 32 when 20 then 64 when 700 then 24 when 701 then 53
    when 1700 then (nullif(atttypmod, -1) - 4) >> 16
  end as numeric_precision,
  case when t.oid in (20, 21, 23, 700, 701) then 2 when t.oid = 1700 then 10 end as numeric_precision_radix,
  case when t.oid in (20, 21, 23) then 0 when t.oid = 1700 then (nullif(atttypmod, -1) - 4) & 65535 end
    as numeric_scale,
  case when t.oid = 1082 then 0 when t.typcategory in ('D', 'T') then least(atttypmod & 65535, 6) end
    as datetime_precision,
  current_database() as attribute_udt_catalog, used.nspname as attribute_udt_schema,
  typname as attribute_udt_name, attnum::text as dtd_identifier, 'NO' as is_derived_reference_attribute
from pg_class c
join pg_attribute on attrelid = c.oid and not attisdropped
join pg_type t on t.oid = atttypid
join pg_namespace home on home.oid = relnamespace
join pg_namespace used on used.oid = typnamespace
where relkind = 'c' and has_type_privilege(reltype, 'usage')

--: element_types
with places (object_schema, object_name, object_type, place, udt_schema, udt_name) as (
  select table_schema, table_name, 'TABLE', dtd_identifier, udt_schema, udt_name
  from information_schema.columns where data_type = 'ARRAY' and domain_name is null
  union all select udt_schema, udt_name, 'USER-DEFINED TYPE', dtd_identifier, attribute_udt_schema,
    attribute_udt_name
  from information_schema.attributes where data_type = 'ARRAY'
  union all select domain_schema, domain_name, 'DOMAIN', '1', udt_schema, udt_name
  from information_schema.domains where data_type = 'ARRAY'
  union all select specific_schema, specific_name, 'ROUTINE', ordinal_position::text, udt_schema, udt_name
  from information_schema.parameters where data_type = 'ARRAY'
  union all select specific_schema, specific_name, 'ROUTINE', '0', type_udt_schema, type_udt_name
  from information_schema.routines where data_type = 'ARRAY'
)
select current_database() as object_catalog, object_schema, object_name, object_type,
  place as collection_type_identifier,
  case element.typnamespace when 11 then format_type(element.oid, null) else 'USER-DEFINED' end as data_type,
  current_database() as udt_catalog, udt_schema, element.typname as udt_name,
  'a' || place as dtd_identifier
from places
join pg_namespace n on nspname = udt_schema
join pg_type whole on (whole.typnamespace, whole.typname) = (n.oid, udt_name)
join pg_type element on element.oid = whole.typelem

--: usage_privileges role_usage_grants
with objects (namespace, name, kind, owner, acl) as (
  select relnamespace, relname, 'SEQUENCE', relowner, coalesce(relacl, acldefault('s', relowner))
  from pg_class where relkind = 'S'
  union all select typnamespace, typname, 'DOMAIN', typowner, coalesce(typacl, acldefault('T', typowner))
  from pg_type where typtype = 'd'
)
select pg_get_userbyid(grantor) as grantor,
  case grantee when 0 then 'PUBLIC' else pg_get_userbyid(grantee) end as grantee,
  current_database() as object_catalog, nspname as object_schema, name as object_name,
  kind as object_type, privilege_type,
  case when is_grantable or grantee <> 0 and pg_has_role(grantee, owner, 'usage') then 'YES' else 'NO' end
    as is_grantable
from objects join pg_namespace n on n.oid = namespace, aclexplode(acl)
where privilege_type = 'USAGE'
  and (grantee = 0 or pg_has_role(grantor, 'usage') or pg_has_role(grantee, 'usage'))

--: check_constraint_routine_usage
select distinct current_database() as constraint_catalog, home.nspname as constraint_schema,
  conname as constraint_name, current_database() as specific_catalog,
  used.nspname as specific_schema, proname || '_' || p.oid as specific_name
from pg_depend
join pg_constraint c on (c.tableoid, c.oid) = (classid, objid) and contype = 'c'
join pg_proc p on (p.tableoid, p.oid) = (refclassid, refobjid)
join pg_namespace home on home.oid = connamespace
join pg_namespace used on used.oid = pronamespace
where pg_has_role(proowner, 'usage')

--: column_column_usage
select current_database() as table_catalog, nspname as table_schema, relname as table_name,
  used.attname as column_name, made.attname as dependent_column
from pg_depend
join pg_class c on (c.tableoid, c.oid) = (classid, objid) and refobjid = objid
join pg_attribute made on (made.attrelid, made.attnum) = (objid, objsubid) and made.attgenerated <> ''
join pg_attribute used on (used.attrelid, used.attnum) = (objid, refobjsubid)
join pg_namespace n on n.oid = relnamespace
where pg_has_role(relowner, 'usage')

--: routine_table_usage
select distinct current_database() as specific_catalog, home.nspname as specific_schema,
  proname || '_' || p.oid as specific_name, current_database() as routine_catalog,
  home.nspname as routine_schema, proname as routine_name, current_database() as table_catalog,
  used.nspname as table_schema, relname as table_name
from pg_depend
join pg_proc p on (p.tableoid, p.oid) = (classid, objid)
join pg_class c on (c.tableoid, c.oid) = (refclassid, refobjid) and relkind <> 'S'
join pg_namespace home on home.oid = pronamespace
join pg_namespace used on used.oid = relnamespace
where pg_has_role(relowner, 'usage')

--: routine_column_usage
select distinct current_database() as specific_catalog, home.nspname as specific_schema,
  proname || '_' || p.oid as specific_name, current_database() as routine_catalog,
  home.nspname as routine_schema, proname as routine_name, current_database() as table_catalog,
  used.nspname as table_schema, relname as table_name, attname as column_name
from pg_depend
join pg_proc p on (p.tableoid, p.oid) = (classid, objid)
join pg_class c on (c.tableoid, c.oid) = (refclassid, refobjid) and relkind <> 'S'
join pg_attribute on (attrelid, attnum) = (c.oid, refobjsubid)
join pg_namespace home on home.oid = pronamespace
join pg_namespace used on used.oid = relnamespace
where pg_has_role(relowner, 'usage')

--: routine_sequence_usage
select distinct current_database() as specific_catalog, home.nspname as specific_schema,
  proname || '_' || p.oid as specific_name, current_database() as routine_catalog,
  home.nspname as routine_schema, proname as routine_name, current_database() as sequence_catalog,
  used.nspname as sequence_schema, relname as sequence_name
from pg_depend
join pg_proc p on (p.tableoid, p.oid) = (classid, objid)
join pg_class c on (c.tableoid, c.oid) = (refclassid, refobjid) and relkind = 'S'
join pg_namespace home on home.oid = pronamespace
join pg_namespace used on used.oid = relnamespace
where pg_has_role(relowner, 'usage')

--: routine_routine_usage
select distinct current_database() as specific_catalog, home.nspname as specific_schema,
  p.proname || '_' || p.oid as specific_name, current_database() as routine_catalog,
  used.nspname as routine_schema, called.proname || '_' || called.oid as routine_name
from pg_depend
join pg_proc p on (p.tableoid, p.oid) = (classid, objid)
join pg_proc called on (called.tableoid, called.oid) = (refclassid, refobjid)
join pg_namespace home on home.oid = p.pronamespace
join pg_namespace used on used.oid = called.pronamespace
where pg_has_role(called.proowner, 'usage')

--: udt_privileges role_udt_grants
select pg_get_userbyid(grantor) as grantor,
  case grantee when 0 then 'PUBLIC' else pg_get_userbyid(grantee) end as grantee,
  current_database() as udt_catalog, nspname as udt_schema, typname as udt_name,
  'TYPE USAGE' as privilege_type,
  case when is_grantable or grantee <> 0 and pg_has_role(grantee, typowner, 'usage') then 'YES' else 'NO' end
    as is_grantable
from pg_type join pg_namespace n on n.oid = typnamespace, aclexplode(coalesce(typacl, acldefault('T', typowner)))
where typtype = 'c' and (grantee = 0 or pg_has_role(grantor, 'usage') or pg_has_role(grantee, 'usage'))
