create function json_matches_schema(schema json, instance json) returns boolean
  language c strict immutable parallel safe as 'jsonschema_matches';

create function jsonb_matches_schema(schema json, instance jsonb) returns boolean
  language c strict immutable parallel safe as 'jsonschema_matches';

create function jsonschema_is_valid(schema json) returns boolean
  language c strict immutable parallel safe as 'jsonschema_is_valid';

create function jsonschema_validation_errors(schema json, instance json) returns text[]
  language c strict immutable parallel safe as 'jsonschema_errors';
