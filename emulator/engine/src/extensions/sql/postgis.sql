-- The functions are built in. These are the relations that dumps and tools name.

create table spatial_ref_sys (
  srid integer primary key check (srid > 0 and srid <= 998999),
  auth_name varchar(256),
  auth_srid integer,
  srtext varchar(2048),
  proj4text varchar(2048)
);

insert into spatial_ref_sys (srid, auth_name, auth_srid) values (4326, 'EPSG', 4326), (3857, 'EPSG', 3857);

do $$
declare
  kind text;
begin
  foreach kind in array '{geometry,geography}'::text[] loop
    execute format($view$
      create view %1$s_columns as
      select current_database() as f_table_catalog, nspname as f_table_schema, relname as f_table_name,
        attname as f_%1$s_column,
        case when atttypmod > 0 and atttypmod & 2 <> 0 then 3 else 2 end as coord_dimension,
        greatest(atttypmod, 0) >> 8 as srid,
        %2$s(coalesce(substring(format_type(atttypid, atttypmod) from '\((\w+)'), 'Geometry')) as type
      from pg_attribute
      join pg_class on pg_class.oid = attrelid
      join pg_namespace on pg_namespace.oid = relnamespace
      where atttypid = %1$L::regtype and relkind in ('r', 'p', 'v', 'm')
        and has_table_privilege(attrelid, 'select')
    $view$, kind, case kind when 'geometry' then 'upper' else '' end);
  end loop;
end
$$;

grant select on spatial_ref_sys, geometry_columns, geography_columns to public;
