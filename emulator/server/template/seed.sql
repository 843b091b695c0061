-- Rows to start with. This runs on the first start and on `emulator reset`.

insert into public.notes (user_id, body)
select id, 'A first note' from auth.users where email = 'dev@example.com';
