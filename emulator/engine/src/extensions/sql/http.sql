-- The emulator never connects to another machine, so every request fails as it would offline.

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

create function http(request http_request) returns http_response language plpgsql as $$
begin
  raise internal_error using
    message = 'Could not resolve host: ' || substring(request.uri from '^(?:\w+://)?([^/:?#]*)'),
    detail = format('The emulator is offline, and did not send %s %s.', request.method, request.uri);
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

-- With nothing sent, no option has any effect.
create function http_set_curlopt(curlopt varchar, value varchar) returns boolean
language sql as 'select true';
create function http_reset_curlopt() returns boolean language sql as 'select true';

do $$
declare
  verb text;
  parameters text;
begin
  for verb, parameters in values
    ('get', ''),
    ('get', ', data jsonb'),
    ('head', ''),
    ('post', ', data jsonb'),
    ('post', ', content varchar, content_type varchar'),
    ('put', ', content varchar, content_type varchar'),
    ('patch', ', content varchar, content_type varchar'),
    ('delete', ''),
    ('delete', ', content varchar, content_type varchar')
  loop
    execute format(
      'create function http_%s(uri varchar%s) returns http_response
       language sql set search_path from current as %L',
      verb,
      parameters,
      format('select http(row(%L, uri, null, null, null)::http_request)', upper(verb))
    );
  end loop;
end
$$;
