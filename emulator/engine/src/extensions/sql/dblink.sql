-- Connections to this server. The bodies are in session/dblink/.

create function dblink_connect(text) returns text
language c strict as 'dblink_connect';

create function dblink_connect(text, text) returns text
language c strict as 'dblink_connect';

create function dblink_disconnect() returns text
language c as 'dblink_disconnect';

create function dblink_disconnect(text) returns text
language c strict as 'dblink_disconnect';

create function dblink(text) returns setof record
language c strict as 'dblink';

create function dblink(text, boolean) returns setof record
language c strict as 'dblink';

create function dblink(text, text) returns setof record
language c strict as 'dblink';

create function dblink(text, text, boolean) returns setof record
language c strict as 'dblink';

create function dblink_exec(text) returns text
language c strict as 'dblink_exec';

create function dblink_exec(text, boolean) returns text
language c strict as 'dblink_exec';

create function dblink_exec(text, text) returns text
language c strict as 'dblink_exec';

create function dblink_exec(text, text, boolean) returns text
language c strict as 'dblink_exec';

create function dblink_send_query(text, text) returns integer
language c strict as 'dblink_send_query';

create function dblink_is_busy(text) returns integer
language c strict as 'dblink_is_busy';

create function dblink_get_result(text) returns setof record
language c strict as 'dblink_get_result';

create function dblink_get_result(text, boolean) returns setof record
language c strict as 'dblink_get_result';

create function dblink_cancel_query(text) returns text
language c strict as 'dblink_cancel_query';

create function dblink_error_message(text) returns text
language c strict as 'dblink_error_message';

create function dblink_get_connections() returns text[]
language c as 'dblink_get_connections';
