-- The server sends a request if it is for this machine. Any other fails as it would offline.

create domain http_method as text;
create domain content_type as text check (value ~ '^\S+\/\S+');
create type http_header as (field varchar, value varchar);
create type http_response as (
  status integer,
  content_type varchar,
  headers http_header[],
  content varchar
);
create type http_request as (
  method http_method,
  uri varchar,
  headers http_header[],
  content_type varchar,
  content varchar
);

-- Takes {method, uri, headers, content, timeout_ms}. Gives an http_response or {failure}, in JSON.
create function _http_exchange(request text) returns text language c strict as 'http_exchange';

create function http(request http_request) returns http_response
language plpgsql set search_path from current as $$
declare
  host text := substring(request.uri from '^(?:\w+://)?([^/:?#]*)');
  port text := coalesce(substring(request.uri from '^(?:\w+://)?[^/:?#]*:(\d+)'), '80');
  headers http_header[] := request.headers;
  timeout_ms bigint := coalesce(
    nullif(current_setting('http.curlopt_timeout_ms', true), '')::bigint,
    nullif(current_setting('http.timeout_msec', true), '')::bigint,
    nullif(current_setting('http.curlopt_timeout', true), '')::bigint * 1000,
    5000
  );
  answer jsonb;
  fault text := case
    when request.uri is null then 'uri'
    when request.method is null then 'method'
    when request.content is not null and request.content_type is null then 'content_type'
    when request.content is null and upper(request.method) in ('POST', 'PUT') then 'content'
  end;
begin
  if fault is not null then
    raise internal_error using message = format('http_request.%s is NULL', fault);
  end if;
  if request.content is not null then
    headers := array(
      select header from unnest(headers) as header where lower(header.field) <> 'content-type'
    ) || http_header('Content-Type', request.content_type);
  end if;
  answer := _http_exchange(jsonb_build_object(
    'method', upper(request.method),
    'uri', case when request.uri ~ '^\w+://' then '' else 'http://' end || request.uri,
    'headers', array(
      select jsonb_build_array(field, coalesce(value, '')) from unnest(headers) where field <> ''
    ),
    'content', request.content,
    -- Zero means no limit.
    'timeout_ms', coalesce(nullif(timeout_ms, 0), 86400000)
  )::text);
  fault := case when answer is null then 'out of reach' else answer ->> 'failure' end;
  if fault = 'out of reach' then
    raise internal_error using
      message = 'Could not resolve host: ' || host,
      detail = format('The emulator is offline, and did not send %s %s.', request.method, request.uri);
  elsif fault is not null then
    raise internal_error using message = case fault
      when 'not listening' then
        format('Failed to connect to %s port %s after 0 ms: Could not connect to server', host, port)
      when 'timed out' then
        format('Operation timed out after %s milliseconds with 0 bytes received', timeout_ms)
      else fault
    end;
  end if;
  return jsonb_populate_record(null::http_response, answer);
end
$$;

create function urlencode(string varchar) returns text language c strict immutable as 'form_encode';
create function urlencode(string bytea) returns text language c strict immutable as 'form_encode';
create function urlencode(data jsonb) returns text
language sql strict immutable set search_path from current as $$
  select coalesce(string_agg(urlencode(key) || '=' || urlencode(coalesce(value, '')), '&'), '')
  from jsonb_each_text(data)
$$;

create function http_header(field varchar, value varchar) returns http_header
language sql immutable as 'select field, value';

create function http_headers(variadic args text[]) returns http_header[]
language sql immutable set search_path from current as $$
  select array(
    select http_header(args[i], args[i + 1]) from generate_series(1, cardinality(args), 2) as i
  )
$$;

create function text_to_bytea(data text) returns bytea
language sql strict immutable as $$ select convert_to(data, 'utf8') $$;
create function bytea_to_text(data bytea) returns text
language sql strict immutable as $$ select convert_from(data, 'utf8') $$;

-- Of the options, only the two time limits have an effect.
create function http_set_curlopt(curlopt varchar, value varchar) returns boolean
language sql as $$ select set_config('http.' || lower(curlopt), value, false) is not null $$;
create function http_reset_curlopt() returns boolean language sql as $$
  select bool_and(set_config('http.' || name, '', false) is not null)
  from unnest(array['curlopt_timeout', 'curlopt_timeout_ms', 'timeout_msec']) as name
$$;

do $$
declare
  with_content constant text := ', content varchar, content_type varchar';
  verb text;
  parameters text;
  rest text;
begin
  for verb, parameters, rest in values
    ('get', '', 'uri, null, null, null'),
    ('get', ', data jsonb', 'uri || ''?'' || urlencode(data), null, null, null'),
    ('head', '', 'uri, null, null, null'),
    ('post', ', data jsonb', 'uri, null, ''application/x-www-form-urlencoded'', urlencode(data)'),
    ('post', with_content, 'uri, null, content_type, content'),
    ('put', with_content, 'uri, null, content_type, content'),
    ('patch', with_content, 'uri, null, content_type, content'),
    ('delete', '', 'uri, null, null, null'),
    ('delete', with_content, 'uri, null, content_type, content')
  loop
    execute format(
      'create function http_%s(uri varchar%s) returns http_response
       language sql set search_path from current as %L',
      verb,
      parameters,
      format('select http(row(%L, %s)::http_request)', upper(verb), rest)
    );
  end loop;
end
$$;
