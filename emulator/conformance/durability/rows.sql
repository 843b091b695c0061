-- Written after the project's own load, so only stored data can hold these rows.
insert into things (owner, name, price, mood, place, tags, details, raw, bytes, ratio, day, moment,
  span, during, address, words, embedding, parent)
values
  ('a0000000-0000-4000-8000-000000000001', 'It''s \ "पहला"', 1.50, 'high', '(Pune,411001)', '{a,NULL,"b c"}',
    '{"code": "x", "n": [1.0, null]}', '{"b":1,  "a":2}', '\x00ff', 'NaN', '2024-02-29', '2024-01-01 05:30+05:30',
    '1 mon -2 days 00:00:03', '[2024-01-01,)', '10.0.0.1/8', 'fat:2A cat:1', '[1,2.5]', 2),
  (null, e'two\nlines', null, default, null, '{}', 'null', null, null, null, 'infinity', null,
    null, 'empty', null, null, null, null);
refresh materialized view total;
