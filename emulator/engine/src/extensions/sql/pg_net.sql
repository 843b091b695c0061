-- A request is a row in the queue. After the commit, the server takes it and writes the response.

create schema net;

create domain net.http_method as text check (lower(value) in ('get', 'post', 'delete'));
create type net.request_status as enum ('PENDING', 'SUCCESS', 'ERROR');
create type net.http_response as (status_code integer, headers jsonb, body text);
create type net.http_response_result as (
  status net.request_status,
  message text,
  response net.http_response
);

create table net.http_request_queue (
  id bigserial,
  method net.http_method not null,
  url text not null,
  headers jsonb,
  body bytea,
  timeout_milliseconds int not null
);

create table net._http_response (
  id bigint,
  status_code integer,
  content_type text,
  headers jsonb,
  content text,
  timed_out boolean,
  error_msg text,
  created timestamptz not null default now()
);

create index on net._http_response (created);

create function net._urlencode_string(string varchar) returns text
  language c strict immutable as 'url_encode';

create function net._enqueue(
  method text,
  url text,
  params jsonb,
  headers jsonb,
  body jsonb,
  timeout_milliseconds int
) returns bigint language sql as $$
  insert into net.http_request_queue (method, url, headers, body, timeout_milliseconds)
  select method,
         url || coalesce(case when url like '%?%' then '&' else '?' end || query, ''),
         headers,
         convert_to(body::text, 'utf8'),
         timeout_milliseconds
  from (
    select string_agg(net._urlencode_string(key) || '=' || net._urlencode_string(value), '&')
    from jsonb_each_text(params)
  ) as encoded (query)
  returning id
$$;

create function net.http_get(
  url text,
  params jsonb default '{}',
  headers jsonb default '{}',
  timeout_milliseconds int default 5000
) returns bigint language sql as $$
  select net._enqueue('GET', url, params, headers, null, timeout_milliseconds)
$$;

create function net.http_post(
  url text,
  body jsonb default '{}',
  params jsonb default '{}',
  headers jsonb default '{"Content-Type": "application/json"}',
  timeout_milliseconds int default 5000
) returns bigint language plpgsql as $$
declare
  declared text;
begin
  select value into declared from jsonb_each_text(headers) where lower(key) = 'content-type';
  if declared is null then
    headers := coalesce(headers, '{}') || '{"Content-Type": "application/json"}';
  elsif declared <> 'application/json' then
    raise exception 'Content-Type header must be "application/json"';
  end if;
  return net._enqueue('POST', url, params, headers, body, timeout_milliseconds);
end
$$;

create function net.http_delete(
  url text,
  params jsonb default '{}',
  headers jsonb default '{}',
  timeout_milliseconds int default 5000,
  body jsonb default null
) returns bigint language sql as $$
  select net._enqueue('DELETE', url, params, headers, body, timeout_milliseconds)
$$;

create function net._http_collect_response(request_id bigint, async boolean default true)
returns net.http_response_result language plpgsql as $$
declare
  answer net._http_response;
begin
  select * into answer from net._http_response where id = request_id;
  if found then
    return case
      when answer.error_msg is null then
        row('SUCCESS', 'ok', row(answer.status_code, answer.headers, answer.content))::net.http_response_result
      else row('ERROR', answer.error_msg, null)::net.http_response_result
    end;
  elsif not async then
    raise feature_not_supported using message = 'waiting for a pg_net response is not supported by the emulator';
  end if;
  return row('ERROR', 'request matching request_id not found', null)::net.http_response_result;
end
$$;

create function net.http_collect_response(request_id bigint, async boolean default true)
returns net.http_response_result language sql as $$
  select net._http_collect_response(request_id, async)
$$;

-- The server is the worker, and it is always up.
create function net.check_worker_is_up() returns void language sql as '';
create function net.wait_until_running() returns void language sql as '';
create function net.wake() returns void language sql as '';
create function net.worker_restart() returns boolean language sql as 'select true';

grant usage on schema net to public;
grant all on all tables in schema net to public;
grant all on all sequences in schema net to public;
