insert into books (title) values ('Rain');
