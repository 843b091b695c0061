-- The crate `graphql` supplies the body.
create function _internal_resolve(
  query text,
  variables jsonb default '{}',
  "operationName" text default null,
  extensions jsonb default null
) returns jsonb language c as 'graphql_resolve';

-- An error undoes the whole request, and is its answer.
create function resolve(
  query text,
  variables jsonb default '{}',
  "operationName" text default null,
  extensions jsonb default null
) returns jsonb language plpgsql as $$
begin
  return graphql._internal_resolve($1, $2, $3, $4);
exception when others then
  return jsonb_set('{"data": null, "errors": [{}]}', '{errors, 0, message}', to_jsonb(sqlerrm));
end
$$;

create function comment_directive(comment_ text) returns jsonb language sql immutable as $$
  select coalesce(substring(comment_ from '@graphql\((.+)\)'), '{}')::jsonb
$$;

create function exception(message text) returns text language plpgsql as $$
begin
  raise data_exception using message = message;
end
$$;

grant execute on function _internal_resolve, resolve, comment_directive, exception
  to postgres, anon, authenticated, service_role;
grant usage on schema graphql to postgres with grant option;

-- What /graphql/v1 calls. It is no member of the extension, and so outlives it.
do $script$
begin
  if to_regnamespace('graphql_public') is null then
    return;
  end if;
  grant usage on schema graphql_public to postgres with grant option;
  create or replace function graphql_public.graphql(
    "operationName" text default null,
    query text default null,
    variables jsonb default null,
    extensions jsonb default null
  ) returns jsonb language plpgsql as $$
  begin
    if to_regprocedure('graphql.resolve(text, jsonb, text, jsonb)') is null then
      return '{"errors": [{"message": "pg_graphql extension is not enabled."}]}';
    end if;
    return graphql.resolve(query, coalesce(variables, '{}'), "operationName", extensions);
  end
  $$;
end
$script$;
