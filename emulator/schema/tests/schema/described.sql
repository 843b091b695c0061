with own as (
  select oid from pg_namespace where nspname in ('public', 'shop', 'storage', 'pgmq')
), classes as (
  select * from pg_class where relnamespace in (table own)
)
select concat_ws(
  ' ', nspname, nspowner::regrole, coalesce(nspacl, acldefault('n', nspowner)),
  obj_description(oid, 'pg_namespace')
)
from pg_namespace
union all
select concat_ws(
  ' ', oid::regclass, relkind, relowner::regrole, relrowsecurity, relforcerowsecurity, relreplident,
  relpersistence, array(select unnest(reloptions) order by 1), obj_description(oid, 'pg_class'),
  array(select unnest(coalesce(relacl, acldefault('r', relowner)))::text order by 1),
  pg_get_viewdef(oid), pg_get_indexdef(oid), pg_get_expr(relpartbound, oid)
)
from classes
union all
select concat_ws(
  ' ', attrelid::regclass, attname, format_type(atttypid, atttypmod), attnotnull, attidentity,
  attgenerated, nullif(attacl, '{}'), pg_get_expr(adbin, adrelid), col_description(attrelid, attnum)
)
from pg_attribute left join pg_attrdef on (adrelid, adnum) = (attrelid, attnum)
where attrelid in (select oid from classes where relkind <> 'i') and attnum > 0 and not attisdropped
union all
select concat_ws(' ', conrelid::regclass, conname, pg_get_constraintdef(oid)) from pg_constraint
where connamespace in (table own)
union all
select concat_ws(' ', pg_get_triggerdef(oid), tgenabled) from pg_trigger where not tgisinternal
union all
select concat_ws(
  ' ', pg_get_functiondef(oid), proowner::regrole,
  array(select unnest(coalesce(proacl, acldefault('f', proowner)))::text order by 1)
)
from pg_proc where pronamespace in (table own)
union all
select concat_ws(' ', oid::regtype, typbasetype::regtype, typnotnull, typdefault, array(
  select enumlabel from pg_enum where enumtypid = pg_type.oid order by enumsortorder
))
from pg_type where typnamespace in (table own) and typtype in ('e', 'd')
union all
select concat_ws(' ', sequencename, data_type, increment_by, max_value, cycle) from pg_sequences
union all
select concat_ws(' ', defaclrole::regrole, defaclnamespace::regnamespace, defaclobjtype, array(
  select unnest(defaclacl)::text order by 1
))
from pg_default_acl
where defaclnamespace <> 0 or cardinality(defaclacl) <> cardinality(acldefault('f', defaclrole))
union all select it::text from pg_policies as it
union all select it::text from pg_publication_tables as it
union all select concat_ws(' ', rolname, rolcanlogin, rolconfig) from pg_roles
union all select concat_ws(' ', extname, extnamespace::regnamespace) from pg_extension
union all select concat_ws(' ', evtname, evtenabled, evttags) from pg_event_trigger
