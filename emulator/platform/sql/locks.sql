-- What matters once transactions run side by side.

alter role supabase_auth_admin set idle_in_transaction_session_timeout = 60000;
grant pg_signal_backend to postgres with admin option;

-- An extension's script runs only when it is created. In a database that already has pgmq, these
-- two functions lack SKIP LOCKED. Replacing them keeps their owner, grants and extension.
do $upgrade$
begin
if exists (select from pg_catalog.pg_extension where extname = 'pgmq') then

create or replace function pgmq.read(queue_name text, vt integer, qty integer, conditional jsonb default '{}')
returns setof pgmq.message_record language plpgsql as $$
begin
  return query execute pgmq._sql(queue_name, $query$
    with due as (
      select msg_id from %1$s
      where vt <= clock_timestamp() and ($3 = '{}' or message @> $3)
      order by msg_id limit $2
      for update skip locked
    ), taken as (
      update %1$s
      set read_ct = read_ct + 1, vt = clock_timestamp() + make_interval(secs => $1)
      where msg_id in (select msg_id from due)
      returning *
    )
    select * from taken order by msg_id
  $query$) using vt, qty, conditional;
end
$$;

create or replace function pgmq.pop(queue_name text) returns setof pgmq.message_record language plpgsql as $$
begin
  return query execute pgmq._sql(queue_name, '
    delete from %1$s
    where msg_id = (
      select msg_id from %1$s where vt <= clock_timestamp()
      order by msg_id limit 1
      for update skip locked
    )
    returning *'
  );
end
$$;

end if;
end
$upgrade$;
