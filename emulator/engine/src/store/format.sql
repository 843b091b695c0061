-- The format version, the row counter, and what the server keeps beside the data.
create table meta (key text primary key, value text not null) without rowid;

-- One JSON document for each schema, role, relation, function and type.
create table catalog (oid integer primary key, object text not null);

-- The id is the table's OID shifted left by 38 bits, plus the row's number.
create table rows (id integer primary key, data blob not null);

-- The key is the index's OID, big-endian, and then the values in a form that sorts by bytes.
create table entries (key blob, row integer, primary key (key, row)) without rowid;

create table sequences (
  oid integer primary key,
  last_value integer not null,
  is_called integer not null
);
