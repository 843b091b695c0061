"""Prints all that SQLAlchemy reflects of a schema."""

import os
import sys
from pprint import pprint

import sqlalchemy as sa
from sqlalchemy.engine.reflection import ObjectKind

url = sa.make_url(os.environ["DATABASE_URL"]).set(drivername="postgresql+psycopg")
inspector, schema = sa.inspect(sa.create_engine(url)), sys.argv[1]
for part in sorted(name for name in dir(inspector) if name.startswith("get_multi_")):
    pprint(getattr(inspector, part)(schema, kind=ObjectKind.ANY))
for part in ["get_enums", "get_domains", "get_sequence_names"]:
    pprint(sorted(getattr(inspector, part)(schema), key=str))
for view in sorted(inspector.get_view_names(schema)):
    print(inspector.get_view_definition(view, schema))
