-- Functions of Postgres itself that are simplest in PL/pgSQL.

-- Arguments: the tsvector column, the configuration, and the text columns to index.
create function pg_catalog.tsvector_update_trigger() returns trigger
language plpgsql as $$
declare
  fields jsonb := to_jsonb(new);
  document tsvector := '';
  source text;
begin
  foreach source in array tg_argv[:0] || tg_argv[2:] loop
    if not fields ? source then
      raise undefined_column using message = format('column "%s" does not exist', source);
    end if;
  end loop;
  foreach source in array tg_argv[2:] loop
    document := document || to_tsvector(tg_argv[1]::regconfig, coalesce(fields ->> source, ''));
  end loop;
  return jsonb_populate_record(new, jsonb_build_object(tg_argv[0], document));
end $$;

create function pg_catalog.suppress_redundant_updates_trigger() returns trigger
language plpgsql as $$
begin
  if new::text = old::text then
    return null;
  end if;
  return new;
end $$;

create function pg_catalog.ts_stat(query text)
returns table (word text, ndoc integer, nentry integer)
language plpgsql strict as $$
begin
  return query execute format(
    'select lexeme, count(*)::int, sum(coalesce(cardinality(positions), 1))::int
     from (%s) documents (document), unnest(document) group by lexeme',
    query);
end $$;
