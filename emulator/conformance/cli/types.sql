create schema hidden;
create type hidden.level as enum ('low', 'high');
create type mood as enum ('sad', 'very "glad"');
create type place as (street text, moods mood[]);
create domain title as text not null;
create table people (id bigint generated always as identity primary key, home place, level hidden.level);
create table notes (
  id serial primary key,
  author bigint unique references people,
  title title,
  body jsonb not null,
  tags text[] default '{}',
  size integer generated always as (length(body::text)) stored,
  "felt as" mood
);
create view titles as select id, author, upper(title) as shout from notes;
create view authors as
  with known (person) as (select id from people)
  select person, n.id as note, 1 as one from known left join (select * from titles) as n on author = person;
comment on column authors.one is '@notNull';
create materialized view totals as select count(*) from notes;

create function words(notes) returns integer language sql return 1;
create function summary(note notes) returns text language sql return '';
create function newest() returns notes language sql as 'table notes';
create function by_author(person people, most integer default 5) returns setof notes language sql as 'table notes';
create function counts(tags text[]) returns table (tag text, total bigint) language sql as $$ select '', 1 $$;
create function moods() returns setof mood[] language sql as 'select null::mood[]';
create function pick(id integer) returns void language sql as '';
create function pick(id text) returns void language sql as '';
create function pick(low integer, high integer) returns place language sql return null::place;
