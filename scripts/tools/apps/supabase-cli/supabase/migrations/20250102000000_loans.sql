create table loans (book int references books);
alter publication supabase_realtime add table loans;
