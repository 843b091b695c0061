-- A queue is the table pgmq.q_NAME, and its archive is pgmq.a_NAME.

create table pgmq.meta (
  queue_name varchar not null unique,
  is_partitioned boolean not null,
  is_unlogged boolean not null,
  created_at timestamptz not null default now()
);

create type pgmq.message_record as (
  msg_id bigint,
  read_ct integer,
  enqueued_at timestamptz,
  vt timestamptz,
  message jsonb,
  headers jsonb
);

create type pgmq.queue_record as (
  queue_name varchar,
  is_partitioned boolean,
  is_unlogged boolean,
  created_at timestamptz
);

create type pgmq.metrics_result as (
  queue_name text,
  queue_length bigint,
  newest_msg_age_sec integer,
  oldest_msg_age_sec integer,
  total_messages bigint,
  scrape_time timestamptz,
  queue_visible_length bigint
);

-- Queues

create function pgmq.format_table_name(queue_name text, prefix text) returns text
language plpgsql immutable as $$
begin
  if queue_name ~ '[$;'']|--' then
    raise exception 'queue name contains invalid characters: $, ;, --, or \''';
  end if;
  return lower(prefix || '_' || queue_name);
end
$$;

-- Puts the queue's table in place of %1$s, and its archive in place of %2$s.
create function pgmq._sql(queue_name text, template text) returns text language sql immutable as $$
  select format(
    template,
    'pgmq.' || quote_ident(pgmq.format_table_name(queue_name, 'q')),
    'pgmq.' || quote_ident(pgmq.format_table_name(queue_name, 'a'))
  )
$$;

create function pgmq.validate_queue_name(queue_name text) returns void language plpgsql as $$
begin
  if length(queue_name) > 47 then
    raise exception 'queue name is too long, maximum length is 47 characters';
  end if;
end
$$;

create function pgmq._create(name text, unlogged boolean) returns void language plpgsql as $$
begin
  perform pgmq.validate_queue_name(name);
  execute pgmq._sql(name, 'create table if not exists %1$s (
    msg_id bigint generated always as identity primary key,
    read_ct integer not null default 0,
    enqueued_at timestamptz not null default now(),
    vt timestamptz not null,
    message jsonb,
    headers jsonb
  )');
  execute pgmq._sql(name, 'create table if not exists %2$s (
    msg_id bigint primary key,
    read_ct integer not null default 0,
    enqueued_at timestamptz not null default now(),
    archived_at timestamptz not null default now(),
    vt timestamptz not null,
    message jsonb,
    headers jsonb
  )');
  insert into pgmq.meta values (name, false, unlogged) on conflict do nothing;
end
$$;

create function pgmq.create(queue_name text) returns void
language sql as 'select pgmq._create(queue_name, false)';
create function pgmq.create_non_partitioned(queue_name text) returns void
language sql as 'select pgmq._create(queue_name, false)';
create function pgmq.create_unlogged(queue_name text) returns void
language sql as 'select pgmq._create(queue_name, true)';

create function pgmq.drop_queue(queue_name text) returns boolean language plpgsql as $$
begin
  delete from pgmq.meta where lower(meta.queue_name) = lower(drop_queue.queue_name);
  if not found then
    raise notice 'pgmq queue `%` does not exist', queue_name;
    return false;
  end if;
  execute pgmq._sql(queue_name, 'drop table if exists %1$s, %2$s');
  return true;
end
$$;

create function pgmq.drop_queue(queue_name text, partitioned boolean) returns boolean
language sql as 'select pgmq.drop_queue(queue_name)';

-- An archive never belongs to the extension here, so there is nothing to detach.
create function pgmq.detach_archive(queue_name text) returns void language sql as '';

create function pgmq.list_queues() returns setof pgmq.queue_record
language sql as 'select * from pgmq.meta';

create function pgmq.purge_queue(queue_name text) returns bigint language plpgsql as $$
declare
  purged bigint;
begin
  execute pgmq._sql(queue_name, 'delete from %1$s where true');
  get diagnostics purged = row_count;
  return purged;
end
$$;

create function pgmq.metrics(queue_name text) returns pgmq.metrics_result language plpgsql as $$
declare
  result pgmq.metrics_result;
begin
  execute pgmq._sql(queue_name, '
    select $1, count(*),
           extract(epoch from now() - max(enqueued_at))::int,
           extract(epoch from now() - min(enqueued_at))::int,
           0, now(), count(*) filter (where vt <= now())
    from %1$s'
  ) into result using queue_name;
  execute 'select last_value * is_called::int from '
    || pg_get_serial_sequence(pgmq._sql(queue_name, '%1$s'), 'msg_id')
    into result.total_messages;
  return result;
end
$$;

create function pgmq.metrics_all() returns setof pgmq.metrics_result
language sql as 'select pgmq.metrics(queue_name) from pgmq.meta';

-- Sending

create function pgmq.send_batch(queue_name text, msgs jsonb[], headers jsonb[], delay timestamptz)
returns setof bigint language plpgsql as $$
begin
  return query execute pgmq._sql(queue_name, '
    insert into %1$s (message, headers, vt)
    select *, $3 from unnest($1, $2)
    returning msg_id'
  ) using msgs, headers, delay;
end
$$;

create function pgmq.send_batch(queue_name text, msgs jsonb[], headers jsonb[], delay integer)
returns setof bigint language sql as $$
  select pgmq.send_batch(queue_name, msgs, headers, clock_timestamp() + make_interval(secs => delay))
$$;
create function pgmq.send_batch(queue_name text, msgs jsonb[], headers jsonb[])
returns setof bigint language sql as 'select pgmq.send_batch(queue_name, msgs, headers, 0)';
create function pgmq.send_batch(queue_name text, msgs jsonb[], delay timestamptz)
returns setof bigint language sql as 'select pgmq.send_batch(queue_name, msgs, null, delay)';
create function pgmq.send_batch(queue_name text, msgs jsonb[], delay integer)
returns setof bigint language sql as 'select pgmq.send_batch(queue_name, msgs, null, delay)';
create function pgmq.send_batch(queue_name text, msgs jsonb[])
returns setof bigint language sql as 'select pgmq.send_batch(queue_name, msgs, null, 0)';

create function pgmq.send(queue_name text, msg jsonb, headers jsonb, delay timestamptz)
returns setof bigint language sql as $$
  select pgmq.send_batch(queue_name, array[msg], array[headers], delay)
$$;
create function pgmq.send(queue_name text, msg jsonb, headers jsonb, delay integer)
returns setof bigint language sql as $$
  select pgmq.send_batch(queue_name, array[msg], array[headers], delay)
$$;
create function pgmq.send(queue_name text, msg jsonb, headers jsonb)
returns setof bigint language sql as 'select pgmq.send(queue_name, msg, headers, 0)';
create function pgmq.send(queue_name text, msg jsonb, delay timestamptz)
returns setof bigint language sql as 'select pgmq.send(queue_name, msg, null, delay)';
create function pgmq.send(queue_name text, msg jsonb, delay integer)
returns setof bigint language sql as 'select pgmq.send(queue_name, msg, null, delay)';
create function pgmq.send(queue_name text, msg jsonb)
returns setof bigint language sql as 'select pgmq.send(queue_name, msg, null, 0)';

-- Receiving

create function pgmq.read(queue_name text, vt integer, qty integer, conditional jsonb default '{}')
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

create function pgmq.read_with_poll(
  queue_name text,
  vt integer,
  qty integer,
  max_poll_seconds integer default 5,
  poll_interval_ms integer default 100,
  conditional jsonb default '{}'
) returns setof pgmq.message_record language plpgsql as $$
declare
  deadline timestamptz := clock_timestamp() + make_interval(secs => max_poll_seconds);
begin
  loop
    return query select * from pgmq.read(queue_name, vt, qty, conditional);
    exit when found or clock_timestamp() >= deadline;
    perform pg_sleep(poll_interval_ms / 1000.0);
  end loop;
end
$$;

create function pgmq.pop(queue_name text) returns setof pgmq.message_record language plpgsql as $$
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

create function pgmq.set_vt(queue_name text, msg_id bigint, vt integer)
returns setof pgmq.message_record language plpgsql as $$
begin
  return query execute pgmq._sql(queue_name, '
    update %1$s set vt = clock_timestamp() + make_interval(secs => $2)
    where msg_id = $1
    returning *'
  ) using msg_id, vt;
end
$$;

create function pgmq.delete(queue_name text, msg_ids bigint[]) returns setof bigint
language plpgsql as $$
begin
  return query execute pgmq._sql(
    queue_name, 'delete from %1$s where msg_id = any($1) returning msg_id'
  ) using msg_ids;
end
$$;

create function pgmq.delete(queue_name text, msg_id bigint) returns boolean
language sql as 'select count(*) > 0 from pgmq.delete(queue_name, array[msg_id])';

create function pgmq.archive(queue_name text, msg_ids bigint[]) returns setof bigint
language plpgsql as $$
begin
  return query execute pgmq._sql(queue_name, '
    with gone as (delete from %1$s where msg_id = any($1) returning *)
    insert into %2$s (msg_id, read_ct, enqueued_at, vt, message, headers)
    select * from gone
    returning msg_id'
  ) using msg_ids;
end
$$;

create function pgmq.archive(queue_name text, msg_id bigint) returns boolean
language sql as 'select count(*) > 0 from pgmq.archive(queue_name, array[msg_id])';

-- On Supabase the extension is handed to `postgres`.
alter schema pgmq owner to postgres;
alter table pgmq.meta owner to postgres;
grant all on all functions in schema pgmq to postgres with grant option;
