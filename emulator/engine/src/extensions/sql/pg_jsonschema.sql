-- JSON Schema draft 7, which pg_jsonschema 0.3 applies unless a schema names an older draft. As
-- there, the keywords of later drafts are passed over, and formats are checked.

create function _jsonschema_refuse(feature text) returns boolean language plpgsql as $$
begin
  raise feature_not_supported using message = feature || ' is not supported by the emulator';
end
$$;

create function _jsonschema_has_format(format text, value text) returns boolean
language sql immutable set search_path from current as $$
  select case
    when format = 'date' then value ~ '^[0-9]{4}-[0-9]{2}-[0-9]{2}$' and pg_input_is_valid(value, 'date')
    when format = 'date-time' then
      value ~* '^.{10}T([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]+)?(Z|[+-]([01][0-9]|2[0-3]):[0-5][0-9])$'
      and _jsonschema_has_format('date', left(value, 10))
    when format = 'email' then value ~ '^[^.@]+(\.[^.@]+)*@'
    when format = 'ipv4' then value ~ '^((0|[1-9][0-9]*)\.){3}(0|[1-9][0-9]*)$' and pg_input_is_valid(value, 'inet')
    when format = 'uri' and value ~* '^https?://([a-z0-9-]+\.)*[a-z][a-z0-9-]*(:[0-9]{1,4})?([/?#]|$)' then true
    when format = 'uri' and value !~ ':' then false
    when format ~ '^(uri|iri|idn-|ipv6$|hostname$|regex$|time$)|json-pointer$'
      then _jsonschema_refuse('checking the JSON Schema format ' || format)
    else true
  end
$$;

create function _jsonschema_resolve(root jsonb, reference text) returns jsonb
language plpgsql immutable set search_path from current as $$
declare
  target jsonb := root #> array(
    select replace(replace(step, '~1', '/'), '~0', '~')
    from unnest((string_to_array(reference, '/'))[2:]) as step
  );
begin
  if reference !~ '^#(/|$)' or target is null
    or root - '$id' @? 'strict $.**."$id" ? (@.type() == "string")' then
    perform _jsonschema_refuse(format('the JSON Schema reference %s', reference));
  end if;
  return target;
end
$$;

create function _jsonschema_matches(root jsonb, schema jsonb, instance jsonb) returns boolean
language plpgsql immutable strict set search_path from current as $$
declare
  kind text := jsonb_typeof(instance);
  keyword text;
  rule jsonb;
  number numeric := case when kind = 'number' then instance::numeric end;
  string text := case when kind = 'string' then instance #>> '{}' end;
  items jsonb[] := case when kind = 'array' then array(select jsonb_array_elements(instance)) end;
  keys text[] := case when kind = 'object' then array(select jsonb_object_keys(instance)) end;
begin
  if jsonb_typeof(schema) <> 'object' then
    return schema::boolean;
  elsif schema ? '$ref' then
    return _jsonschema_matches(root, _jsonschema_resolve(root, schema ->> '$ref'), instance);
  end if;
  -- A keyword for another kind of value gives NULL, and so passes.
  for keyword, rule in select * from jsonb_each(schema) loop
    if not (case keyword
      when '$schema' then
        case when rule #>> '{}' ~ '/draft-0[46]/schema#$' then _jsonschema_refuse('JSON Schema before draft 7') end
      when 'type' then rule ? kind or (rule ? 'integer' and kind = 'number' and number = trunc(number))
      when 'const' then instance = rule
      when 'enum' then instance in (select jsonb_array_elements(rule))
      when 'allOf' then (select bool_and(_jsonschema_matches(root, part, instance)) from jsonb_array_elements(rule) part)
      when 'anyOf' then exists (select from jsonb_array_elements(rule) part where _jsonschema_matches(root, part, instance))
      when 'oneOf' then (select count(*) = 1 from jsonb_array_elements(rule) part where _jsonschema_matches(root, part, instance))
      when 'not' then not _jsonschema_matches(root, rule, instance)
      when 'if' then _jsonschema_matches(
        root, schema -> case when _jsonschema_matches(root, rule, instance) then 'then' else 'else' end, instance)

      when 'minimum' then number >= rule::numeric
      when 'maximum' then number <= rule::numeric
      when 'exclusiveMinimum' then number > rule::numeric
      when 'exclusiveMaximum' then number < rule::numeric
      when 'multipleOf' then number % rule::numeric = 0

      when 'minLength' then length(string) >= rule::numeric
      when 'maxLength' then length(string) <= rule::numeric
      when 'pattern' then string ~ replace(rule #>> '{}', '\b', '\y')
      when 'format' then case when kind = 'string' then _jsonschema_has_format(rule #>> '{}', string) end
      when 'contentMediaType' then case when kind = 'string' then _jsonschema_refuse(keyword) end
      when 'contentEncoding' then case when kind = 'string' then _jsonschema_refuse(keyword) end

      when 'minItems' then cardinality(items) >= rule::numeric
      when 'maxItems' then cardinality(items) <= rule::numeric
      when 'uniqueItems' then not rule::boolean or cardinality(items) = (select count(distinct item) from unnest(items) item)
      when 'contains' then kind <> 'array' or exists (select from unnest(items) item where _jsonschema_matches(root, rule, item))
      when 'items' then (
        select bool_and(_jsonschema_matches(
          root,
          case when jsonb_typeof(rule) = 'array' then coalesce(rule -> (place::int - 1), schema -> 'additionalItems') else rule end,
          item))
        from unnest(items) with ordinality as each (item, place))

      when 'minProperties' then cardinality(keys) >= rule::numeric
      when 'maxProperties' then cardinality(keys) <= rule::numeric
      when 'required' then to_jsonb(keys) @> rule
      when 'propertyNames' then (select bool_and(_jsonschema_matches(root, rule, to_jsonb(key))) from unnest(keys) key)
      when 'properties' then (select bool_and(_jsonschema_matches(root, rule -> key, instance -> key)) from unnest(keys) key)
      when 'patternProperties' then (
        select bool_and(_jsonschema_matches(root, rule -> pattern, instance -> key))
        from unnest(keys) key join jsonb_object_keys(rule) pattern on key ~ pattern)
      when 'additionalProperties' then (
        select bool_and(_jsonschema_matches(root, rule, instance -> key)) from unnest(keys) key
        where schema #> array['properties', key] is null
          and not exists (select from jsonb_object_keys(schema -> 'patternProperties') pattern where key ~ pattern))
      when 'dependencies' then (
        select bool_and(case
          when jsonb_typeof(rule -> key) = 'array' then to_jsonb(keys) @> (rule -> key)
          else _jsonschema_matches(root, rule -> key, instance)
        end)
        from unnest(keys) key)
    end) then
      return false;
    end if;
  end loop;
  return true;
end
$$;

create function jsonb_matches_schema(schema json, instance jsonb) returns boolean
language sql immutable strict set search_path from current as $$
  select _jsonschema_matches(schema::jsonb, schema::jsonb, instance)
$$;

create function json_matches_schema(schema json, instance json) returns boolean
language sql immutable strict set search_path from current as $$
  select jsonb_matches_schema(schema, instance::jsonb)
$$;
