-- Assertions on functions, types and languages.

select _tap_define(
  format('is_%s/isnt_%1$s', word), '[schema] object [args] [about]',
  format(
    $$_tap_holds((select @not %s from @routine), @about, 'Function ' || @signature || ' does not exist')$$, flag
  ),
  'Function {@signature} should @not be ' || wording
)
from (values
  ('definer', 'prosecdef', 'security definer'),
  ('strict', 'proisstrict', 'strict'),
  ('normal_function', $$prokind = 'f'$$, 'a normal function'),
  ('aggregate', $$prokind = 'a'$$, 'an aggregate function'),
  ('window', $$prokind = 'w'$$, 'a window function'),
  ('procedure', $$prokind = 'p'$$, 'a procedure')
) as flags (word, flag, wording);

select _tap_define(
  assertion, format('[schema] object [args] want:%s [about]', kind),
  format(
    $$_tap_equals((select %s from @routine), %s, @about, 'Function ' || @signature || ' does not exist')$$,
    have, want
  ),
  'Function {@signature} should ' || wording
)
from (values
  ('function_lang_is', 'name', '(select lanname from pg_language where oid = prolang)', '@want',
    'be written in {_tap_name(@want)}'),
  ('function_returns', 'text', $$case when proretset then 'setof ' else '' end || prorettype::regtype$$,
    $$concat(substring(@want from '^setof\s+'), _tap_spelling(regexp_replace(@want, '^setof\s+', '')))$$,
    'return {@want}'),
  ('volatility_is', 'text', '_tap_volatility(provolatile::text)', '_tap_volatility(@want)',
    'be {_tap_volatility(@want)}')
) as properties (assertion, kind, have, want, wording);

create function _tap_volatility(text) returns text language sql immutable
as $$ select _tap_word($1, 'IMMUTABLE', 'STABLE', 'VOLATILE') $$;

select _tap_define('language_is_trusted', 'object [about]', $$
  _tap_holds(
    (select lanpltrusted from pg_language where lanname = @object),
    @about, 'Procedural language ' || @name || ' does not exist'
  )$$,
  'Procedural language {@name} should be trusted');

select _tap_define('enum_has_labels', '[schema] object labels [about]', $$
  is(array(
    select enumlabel from pg_enum where enumtypid = (select _tap_type(@schema, @object)) order by enumsortorder
  ), @labels, @about)$$,
  $$Enum {@name} should have labels ({array_to_string(@labels, ', ')})$$);

select _tap_define(
  assertion, 'schema object:text [home] text [about] | object:text text [about]',
  format($$
    case when have is null then _tap_result(false, @about, '   Domain ' || domain || ' does not exist')
      else %s(have, coalesce(_tap_want_type(_tap_spelling(@text), @home), base), @about) end
    from (
      select (
        select _tap_have_type(typbasetype, null, @home)
        from pg_type where oid = (select _tap_type(@schema, lower(@object), 'd'))
      )
    ) as found (have),
      concat_ws('.', _tap_name(@schema), @object) as domain, concat_ws('.', _tap_name(@home), @text) as base$$,
    comparison
  ),
  'Domain {domain} should ' || wording || ' type {base}'
)
from (values
  ('domain_type_is', 'is', 'extend'), ('domain_type_isnt', 'isnt', 'not extend')
) as claims (assertion, comparison, wording);
