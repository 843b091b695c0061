-- Only what dumps name: the roles, and the table of keys with its sequence.

do $$
declare
  name text;
begin
  foreach name in array '{pgsodium_keyiduser,pgsodium_keyholder,pgsodium_keymaker}'::text[] loop
    if to_regrole(name) is null then
      execute format('create role %I', name);
    end if;
  end loop;
end
$$;

create table pgsodium.key (
  id uuid primary key default gen_random_uuid(),
  status text default 'valid',
  created timestamptz not null default current_timestamp,
  expires timestamptz,
  key_type text,
  key_id bigserial,
  key_context bytea default 'pgsodium',
  name text unique,
  associated_data text default 'associated',
  raw_key bytea,
  raw_key_nonce bytea,
  parent_key uuid references pgsodium.key,
  comment text,
  user_data text
);

grant all on pgsodium.key, pgsodium.key_key_id_seq to postgres, pgsodium_keymaker;
