insert into authors (name, mentor_id) values ('Asha', null), ('Bilal', 1), ('Chitra', 1);

insert into biographies values (1, '1950-04-01');

insert into books (title, author_id, price, binding, in_print, keywords, ages, details) values
  ('River songs', 1, 250, 'cloth', true, '{poems,water}', '[8,12)',
    '{"pages": 90, "prizes": ["Lotus", "Teak"], "print": {"city": "Pune"}}'),
  ('The running rivers', 1, 99.5, 'paper', false, '{water}', '[12,18)', '{"pages": 310}'),
  ('Salt, sand (and sea)', 2, 400, 'paper', true, '{travel}', '[18,99)', '{"pages": 120}'),
  ('Anonymous', null, 10, null, null, null, null, null);

insert into shelves values (1, 'Window'), (2, 'Back');

insert into placements values (1, 1), (1, 2), (3, 1);

insert into transfers values (1, 1, 2);

insert into readings values (9007199254740993, 1.50, '2024-03-10 01:00:00+05:30', 'x');

insert into numbers select generate_series(1, 12);

insert into reviews (book_id, body, published) values
  (1, 'Lovely', true),
  (1, 'HIDDEN draft', false),
  (2, 'HIDDEN rant', false);

insert into takings values (1, '2024-01-01', 5000);

insert into archive.books values (1, 'Out of print');
