insert into zoo.pens (name, area, notes) values ('North', 12.5, E'two\nlines\t\\'), ('South', null, '');
insert into zoo.animals (ticket, tag, pen, "Given Name", stay, looks, path, pairs, tags) values
  (1, '00000000-0000-4000-8000-000000000001', 10, 'Émile', '[2020-01-01,)', '[1,2,3]', 'a.b', 'a=>1', '{"x y",NULL}');
insert into zoo.samples (l, o, p, j) values ('2020-02-02', '2020-02-02 10:00', 'infinity', 'someone');
insert into zoo.empty default values;
insert into zoo.meals (day, pen, food, grams) values
  ('2019-01-01', 10, 'hay', 1), ('2021-01-01', 10, 'hay', 2), ('2021-01-01', 12, 'fish', 3), ('2031-01-01', 12, 'figs', null);
insert into zoo.meal_notes values (2, '2021-01-01', 'hay');
insert into zoo.sightings select n, 'bird' from generate_series(1, 6) as n;
insert into zoo.signs values ('Ant', 1, 10);
refresh materialized view zoo.census;
