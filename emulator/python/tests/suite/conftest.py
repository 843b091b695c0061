"""A suite as written for one shared database, with one line added."""

import os

import psycopg
import pytest
from supabase import create_client

pytest_plugins = ["supabase_emulator.plugin"]


@pytest.fixture(scope="session")
def client():
    return create_client(os.environ["SUPABASE_URL"], os.environ["SUPABASE_ANON_KEY"])


@pytest.fixture(scope="session", autouse=True)
def database():
    with psycopg.connect(os.environ["SUPABASE_DB_URL"], autocommit=True) as connection:
        connection.execute("set application_name = suite")
        connection.execute(
            "insert into notes values ('for all') on conflict do nothing"
        )
        yield connection


@pytest.fixture(scope="session")
def cursor(database):
    return database.cursor()


@pytest.fixture(autouse=True)
def _add_a_note(client):
    client.table("notes").insert({"body": "for each"}).execute()
