-- What list_tables says of the tables in the schemas $1, or in all. $2 asks for the details.
select
  n.nspname as schema,
  format('ALTER TABLE %I.%I ENABLE ROW LEVEL SECURITY;', n.nspname, t.relname) as remedy,
  n.nspname || '.' || t.relname as name,
  t.relrowsecurity as rls_enabled,
  pg_stat_get_live_tuples(t.oid) as "rows",
  obj_description(t.oid, 'pg_class') as comment,

  case when $2 then (
    select coalesce(json_agg(json_strip_nulls(json_build_object(
      'name', a.attname,
      'data_type', case
        when base.typcategory = 'A' then 'ARRAY'
        when base.typnamespace = 'pg_catalog'::regnamespace then format_type(base.oid, null)
        else 'USER-DEFINED'
      end,
      'format', base.typname,
      'options', array_remove(array[
        case when a.attidentity <> '' then 'identity' end,
        case when a.attgenerated <> '' then 'generated' end,
        case when not (a.attnotnull or own.typnotnull) then 'nullable' end,
        'updatable',
        (select 'unique' from pg_constraint
         where conrelid = t.oid and contype = 'u' and conkey = array[a.attnum] limit 1)
      ], null),
      'default_value',
        (select pg_get_expr(adbin, adrelid) from pg_attrdef where adrelid = t.oid and adnum = a.attnum),
      'identity_generation', case a.attidentity when 'a' then 'ALWAYS' when 'd' then 'BY DEFAULT' end,
      'enums',
        (select json_agg(enumlabel order by enumsortorder) from pg_enum
         where enumtypid in (base.oid, base.typelem)),
      'check',
        (select substring(pg_get_constraintdef(oid, true) from '^CHECK \((.*)\)') from pg_constraint
         where conrelid = t.oid and contype = 'c' and conkey = array[a.attnum] order by oid limit 1),
      'comment', col_description(t.oid, a.attnum)
    )) order by a.attnum), '[]')
    from pg_attribute a
    join pg_type own on own.oid = a.atttypid
    join pg_type base on base.oid = coalesce(nullif(own.typbasetype, 0), own.oid)
    where a.attrelid = t.oid and a.attnum > 0 and not a.attisdropped
  ) end as columns,

  case when $2 then (
    select coalesce(json_agg(attname order by attnum), '[]')
    from pg_constraint join pg_attribute on attrelid = conrelid and attnum = any (conkey)
    where conrelid = t.oid and contype = 'p'
  ) end as primary_keys,

  case when $2 then (
    select json_agg(json_build_object(
      'name', k.conname,
      'source_table', source_schema.nspname || '.' || source.relname,
      'source_columns',
        (select json_agg(attname order by array_position(k.conkey, attnum)) from pg_attribute
         where attrelid = k.conrelid and attnum = any (k.conkey)),
      'target_table', target_schema.nspname || '.' || target.relname,
      'target_columns',
        (select json_agg(attname order by array_position(k.confkey, attnum)) from pg_attribute
         where attrelid = k.confrelid and attnum = any (k.confkey))
    ) order by k.conname)
    from pg_constraint k
    join pg_class source on source.oid = k.conrelid
    join pg_namespace source_schema on source_schema.oid = source.relnamespace
    join pg_class target on target.oid = k.confrelid
    join pg_namespace target_schema on target_schema.oid = target.relnamespace
    where k.contype = 'f' and t.oid in (k.conrelid, k.confrelid)
  ) end as foreign_key_constraints

from pg_class t
join pg_namespace n on n.oid = t.relnamespace
where t.relkind in ('r', 'p')
  and t.relpersistence <> 't'
  and (
    n.nspname = any ($1::text[])
    or cardinality($1::text[]) = 0 and n.nspname not in ('pg_catalog', 'information_schema')
  )
order by n.nspname, t.relname
