create extension pg_graphql;
comment on schema public is '@graphql({"inflect_names": true, "introspection": true})';

create type binding as enum ('hard-back', 'paper');
comment on type binding is '@graphql({"mappings": {"hard-back": "HARD"}})';

create table author (
  id serial primary key,
  full_name varchar(12) not null,
  born date,
  secret text
);
comment on table author is '@graphql({"description": "Who writes"})';
comment on column author.born is '@graphql({"name": "birthday"})';
revoke all on author from anon;
grant select (id, full_name, born) on author to anon;

create table book (
  id serial primary key,
  author_id integer not null references author,
  title text not null check (title <> ''),
  pages integer default 100,
  price numeric(6, 2),
  sold bigint,
  binding binding,
  tags text[],
  details jsonb,
  initial text generated always as (left(title, 1)) stored
);
comment on table book is
  '@graphql({"totalCount": {"enabled": true}, "aggregate": {"enabled": true}, "max_rows": 4})';

create table cover (book_id integer primary key references book, colour text);
comment on constraint cover_book_id_fkey on cover is '@graphql({"local_name": "jacket"})';

create view long_book as select id, author_id, title from book where pages > 250;
comment on view long_book is '@graphql({
  "name": "Tome",
  "primary_key_columns": ["id"],
  "foreign_keys": [{
    "local_columns": ["author_id"],
    "foreign_schema": "public",
    "foreign_table": "author",
    "foreign_columns": ["id"]
  }]
})';

create table keyless (note text);

create table stamp ("stampId" integer primary key);

create table loan (
  id serial primary key,
  reader uuid not null default auth.uid(),
  book_id integer not null references book
);
alter table loan enable row level security;
create policy own on loan using (reader = auth.uid());

create function _shout(book) returns text language sql stable return upper($1.title);

create function bound(book) returns binding language sql stable return $1.binding;

create function siblings(book) returns setof book language sql stable as $$
  select * from book where author_id = $1.author_id and id <> $1.id
$$;

create function add_up(first_term integer, second_term integer default 10) returns bigint
language sql immutable return first_term + second_term;

create function book_titled(wanted text) returns book language sql stable as $$
  select * from book where title = wanted
$$;

create function books_tagged(any_of text[]) returns setof book language sql stable as $$
  select * from book where tags && any_of
$$;

create function reprint(book integer) returns integer language sql as $$
  update book set pages = pages + 1 where id = reprint.book returning pages
$$;
revoke execute on function reprint from public, anon;

create function twice(n integer) returns integer language sql immutable return 2 * n;
create function twice(n text) returns text language sql immutable return n || n;

insert into author (full_name, born, secret) values ('Asha', '1970-01-02', 'x'), ('Bala', null, 'y');
insert into book (author_id, title, pages, price, sold, binding, tags, details) values
  (1, 'Monsoon', 300, 12.50, 9007199254740993, 'hard-back', '{rain, india}', '{"a": 1}'),
  (1, 'Mango', 120, 8, 5, 'paper', '{fruit, india}', null),
  (2, 'Delta', 300, null, null, null, '{}', null),
  (2, 'Ember', null, 3, 1, 'paper', null, null),
  (2, 'Fjord', 80, 4, 2, 'paper', '{rain}', null);
insert into cover values (1, 'blue');
