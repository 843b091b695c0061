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
), links (classid, objid, refobjid, deptype) as (
  select classid, objid, owner, 'o' from objects
  union select classid, objid, grantee, 'a' from objects, aclexplode(acl) where grantee <> owner
  union select tableoid, oid, unnest(polroles), 'r' from pg_policy
)
select *, (select oid from pg_database where datname = current_database()) as dbid, 0 as objsubid,
  'pg_authid'::regclass::oid as refclassid
from links where refobjid >= 12000

--: pg_available_extension_versions
select name, default_version as version, installed_version is not null as installed
from pg_available_extensions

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
