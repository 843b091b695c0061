-- The emulator has no shared buffers, so the view is always empty.

create view pg_buffercache as
select null::integer as bufferid, null::oid as relfilenode, null::oid as reltablespace,
  null::oid as reldatabase, null::smallint as relforknumber, null::bigint as relblocknumber,
  null::boolean as isdirty, null::smallint as usagecount, null::integer as pinning_backends
where false;

grant select on pg_buffercache to pg_monitor;
