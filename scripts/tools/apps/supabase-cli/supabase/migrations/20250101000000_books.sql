create table books (id int generated always as identity primary key, title text not null);

create function first_title() returns text language plpgsql as $$
begin
  return (select titel from books limit 1);
end
$$;
