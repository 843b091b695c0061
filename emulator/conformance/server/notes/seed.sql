insert into notes (owner, body)
select id, 'seeded' from auth.users where email = 'ada@example.com';
