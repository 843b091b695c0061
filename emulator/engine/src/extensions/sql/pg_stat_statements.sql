-- The emulator keeps no statistics of statements, so the view is always empty.

create view pg_stat_statements as
select null::oid as userid, null::oid as dbid, null::boolean as toplevel, null::bigint as queryid,
  null::text as query, null::bigint as plans, null::float8 as total_plan_time,
  null::float8 as mean_plan_time, null::bigint as calls, null::float8 as total_exec_time,
  null::float8 as min_exec_time, null::float8 as max_exec_time, null::float8 as mean_exec_time,
  null::float8 as stddev_exec_time, null::bigint as rows, null::bigint as shared_blks_hit,
  null::bigint as shared_blks_read, null::bigint as shared_blks_dirtied,
  null::bigint as shared_blks_written, null::bigint as temp_blks_read,
  null::bigint as temp_blks_written
where false;

create view pg_stat_statements_info as select 0::bigint as dealloc, null::timestamptz as stats_reset;

grant select on pg_stat_statements, pg_stat_statements_info to public;
