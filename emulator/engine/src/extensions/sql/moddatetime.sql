create function moddatetime() returns trigger language c as 'moddatetime';
