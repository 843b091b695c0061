create function _jwt_hmac(text, text, text) returns bytea language internal strict immutable as 'hmac';

create function url_encode(data bytea) returns text language sql immutable as $$
  select translate(encode(data, 'base64'), E'+/=\n', '-_')
$$;

create function url_decode(data text) returns bytea language sql immutable as $$
  select decode(rpad(translate(data, '-_', '+/'), (length(data) + 3) / 4 * 4, '='), 'base64')
$$;

create function algorithm_sign(signables text, secret text, algorithm text) returns text
language sql immutable set search_path from current as $$
  select url_encode(_jwt_hmac(signables, secret, replace(algorithm, 'HS', 'sha')))
$$;

create function sign(payload json, secret text, algorithm text default 'HS256') returns text
language sql immutable set search_path from current as $$
  select signed || '.' || algorithm_sign(signed, secret, algorithm)
  from (
    select url_encode(convert_to(format('{"alg":"%s","typ":"JWT"}', algorithm), 'utf8'))
      || '.' || url_encode(convert_to(payload::text, 'utf8'))
  ) as token (signed)
$$;

create function verify(token text, secret text, algorithm text default 'HS256')
returns table (header json, payload json, valid boolean)
language sql stable set search_path from current as $$
  select convert_from(url_decode(parts[1]), 'utf8')::json,
         claims,
         parts[3] = algorithm_sign(parts[1] || '.' || parts[2], secret, algorithm)
           and coalesce((claims ->> 'nbf')::numeric <= extract(epoch from now()), true)
           and coalesce((claims ->> 'exp')::numeric > extract(epoch from now()), true)
  from string_to_array(token, '.') as parts,
       cast(convert_from(url_decode(parts[2]), 'utf8') as json) as claims
$$;
