create collation zoo.any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
comment on collation zoo.any_case is 'Blind';
create table zoo.names (name text collate zoo.any_case unique);

create aggregate zoo.product(numeric) (sfunc = numeric_mul, stype = numeric, initcond = '1', parallel = safe);
create function zoo.near(int, int) returns bool language sql immutable as 'select abs($1 - $2) < 2';
create operator zoo.~= (function = zoo.near, leftarg = int, rightarg = int, commutator = operator(zoo.~=));
create function zoo.label(zoo.spot) returns text language sql immutable as 'select $1.label';
create cast (zoo.spot as text) with function zoo.label(zoo.spot) as assignment;
create view zoo.totals as select zoo.product(area) from zoo.pens where id operator(zoo.~=) 10;

create text search dictionary zoo.plain (template = simple);
create text search configuration zoo.signage (copy = english);
alter text search configuration zoo.signage alter mapping for asciiword with zoo.plain;
