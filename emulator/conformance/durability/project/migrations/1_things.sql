create extension citext with schema extensions;
create extension vector with schema extensions;

create type mood as enum ('low', 'high');
create type place as (city text, pin integer);
create domain positive as numeric check (value > 0);

create table things (
  id bigint generated always as identity primary key,
  owner uuid references auth.users on delete cascade,
  name extensions.citext unique,
  dropped text,
  price positive,
  doubled numeric generated always as (price * 2) stored,
  mood mood default 'low',
  place place,
  tags text[],
  details jsonb,
  raw json,
  bytes bytea,
  ratio float8,
  day date,
  moment timestamptz,
  span interval,
  during daterange,
  address inet,
  words tsvector,
  embedding extensions.vector(2),
  parent bigint references things,
  edits integer not null default 0
);
alter table things drop column dropped;
create index on things (price, day);
create unique index on things ((details ->> 'code')) where mood = 'high';

create function count_edit() returns trigger language plpgsql as $$
begin
  new.edits := old.edits + 1;
  return new;
end $$;
create trigger count_edit before update on things for each row execute function count_edit();

alter table things enable row level security;
create policy own on things using (owner = auth.uid());

create view moods as select mood, count(*) from things group by mood;
create materialized view total as select sum(price) from things;

create table readings (year integer, level real) partition by range (year);
create table readings_2024 partition of readings for values from (2024) to (2025);
insert into readings values (2024, 0.1);
