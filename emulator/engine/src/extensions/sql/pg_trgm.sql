create function set_limit(real) returns real language sql strict
return set_config('pg_trgm.similarity_threshold', $1::text, false)::real;
