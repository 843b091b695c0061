-- Secrets are stored encrypted, as on Supabase, but under a fixed key: it keeps them out of a
-- casual SELECT and protects nothing.

create function vault._random_bytes(int) returns bytea language internal as 'gen_random_bytes';
create function vault._encrypt(bytea, bytea, bytea, text) returns bytea
  language internal strict immutable as 'encrypt_iv';
create function vault._decrypt(bytea, bytea, bytea, text) returns bytea
  language internal strict immutable as 'decrypt_iv';

create function vault._seal(secret text, nonce bytea) returns text language sql immutable as $$
  select encode(vault._encrypt(convert_to(secret, 'utf8'), sha256('vault'), nonce, 'aes'), 'base64')
$$;

create function vault._open(sealed text, nonce bytea) returns text language sql immutable as $$
  select convert_from(vault._decrypt(decode(sealed, 'base64'), sha256('vault'), nonce, 'aes'), 'utf8')
$$;

create table vault.secrets (
  id uuid primary key default gen_random_uuid(),
  name text,
  description text not null default '',
  secret text not null,
  key_id uuid,
  nonce bytea default vault._random_bytes(16),
  created_at timestamptz not null default current_timestamp,
  updated_at timestamptz not null default current_timestamp
);

create unique index secrets_name_idx on vault.secrets (name) where name is not null;

create view vault.decrypted_secrets as
  select id, name, description, secret, vault._open(secret, nonce) as decrypted_secret,
         key_id, nonce, created_at, updated_at
  from vault.secrets;

create function vault.create_secret(
  new_secret text,
  new_name text default null,
  new_description text default '',
  new_key_id uuid default null
) returns uuid language sql security definer set search_path = '' as $$
  insert into vault.secrets (name, description, secret, nonce)
  select new_name, new_description, vault._seal(new_secret, fresh), fresh
  from vault._random_bytes(16) as fresh
  returning id
$$;

create function vault.update_secret(
  secret_id uuid,
  new_secret text default null,
  new_name text default null,
  new_description text default null,
  new_key_id uuid default null
) returns void language sql security definer set search_path = '' as $$
  update vault.secrets
  set secret = coalesce(vault._seal(new_secret, nonce), secret),
      name = coalesce(new_name, name),
      description = coalesce(new_description, description),
      updated_at = now()
  where id = secret_id
$$;

revoke all on function vault.create_secret, vault.update_secret from public;
grant usage on schema vault to service_role;
grant select, delete on vault.secrets, vault.decrypted_secrets to service_role;
grant execute on function vault.create_secret, vault.update_secret to service_role;
grant select, delete, truncate, references on vault.secrets, vault.decrypted_secrets
  to postgres with grant option;
grant execute on function vault.create_secret, vault.update_secret to postgres with grant option;
