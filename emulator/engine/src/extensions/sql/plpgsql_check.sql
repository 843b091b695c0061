-- The crate `schema` supplies the body. It finds what `db lint` finds, up to the first error.
create function _plpgsql_issues(oid, oid) returns text language c strict as 'plpgsql_issues';

-- The functions that are checked must see the caller's search path, so these name their schema.
do $script$ begin execute replace($functions$

create function plpgsql_check_function_tb(funcoid regprocedure, relid regclass default 0)
returns table (
  functionid regproc, lineno int, statement text, sqlstate text, message text, detail text,
  hint text, level text, "position" int, query text, context text
) language sql strict as $$
  select funcoid::oid::regproc, (it #>> '{statement, lineNumber}')::int, it #>> '{statement, text}',
    it ->> 'sqlState', it ->> 'message', it ->> 'detail', it ->> 'hint', it ->> 'level',
    null::int, null::text, null::text
  from json_array_elements(@schema._plpgsql_issues(funcoid, relid)::json) as it
$$;

create function plpgsql_check_function(funcoid regprocedure, relid regclass default 0, format text default 'text')
returns setof text language plpgsql strict as $$
begin
  case lower(format)
  when 'json' then
    return query select json_build_object('function', funcoid::oid::text, 'issues', issues::json)::text
      from @schema._plpgsql_issues(funcoid, relid) as issues where issues <> '[]';
  when 'text' then
    return query select line
      from @schema.plpgsql_check_function_tb(funcoid, relid) as it,
        unnest(array[
          concat_ws(':', it.level, it.sqlstate, it.lineno, it.statement, it.message),
          'Detail: ' || it.detail, 'Hint: ' || it.hint
        ]) as line
      where line is not null;
  else
    raise feature_not_supported using message = 'plpgsql_check has only the formats text and json here';
  end case;
end
$$;

$functions$, '@schema', quote_ident(current_schema)); end $script$;
