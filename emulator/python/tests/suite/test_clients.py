import asyncio
import json
import os
import socket
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.request import ProxyHandler, build_opener, urlopen

import httpx
import psycopg
import pytest
from supabase import acreate_client

API = os.environ["SUPABASE_URL"]
DB = os.environ["SUPABASE_DB_URL"]
NOTES = f"{API}/rest/v1/notes?select=body&order=body"
QUERY = "select body from notes order by 1"


@pytest.mark.parametrize("name", ["one", "three", "two"])
def test_every_client_reaches_the_sandbox(name, sandbox, client, database, cursor):
    cursor.execute("insert into notes values (%s)", [name])
    rows = [{"body": body} for body in ["for all", "for each", name]]
    tuples = [(row["body"],) for row in rows]

    async def read():
        async with (
            httpx.AsyncClient() as http,
            await psycopg.AsyncConnection.connect(DB) as connection,
        ):
            found = await (await connection.execute(QUERY)).fetchall()
            return (await http.get(NOTES)).json(), found

    assert sandbox.sql(QUERY) == rows
    assert client.table("notes").select("body").order("body").execute().data == rows
    assert json.load(urlopen(NOTES)) == rows
    assert asyncio.run(read()) == (rows, tuples)
    with ThreadPoolExecutor() as threads:
        assert threads.submit(httpx.get, NOTES).result().json() == rows
    assert database.execute(QUERY, prepare=True).fetchall() == tuples
    assert database.execute("show application_name").fetchone() == ("suite",)


def test_closing_a_connection_undoes_its_transaction(database):
    connection = psycopg.connect(DB)
    connection.execute("insert into notes values ('undone')")
    connection.close()
    with database.transaction():
        database.execute("set local lock_timeout = '5s'")
        assert database.execute("insert into notes values ('undone')").rowcount == 1


def test_mail_and_realtime(sandbox, client):
    client.auth.sign_in_with_otp({"email": "ann@example.com"})
    mail = httpx.get(f"{sandbox.status['mail_url']}/api/v1/messages")
    assert mail.json()["total"] == 1

    def broadcast():
        httpx.post(
            f"{sandbox.api_url}/realtime/v1/api/broadcast",
            headers={"apikey": sandbox.anon_key},
            json={"messages": [{"topic": "room", "event": "hi", "payload": {}}]},
        ).raise_for_status()

    async def listen():
        supabase = await acreate_client(API, sandbox.anon_key)
        joined, heard = asyncio.Event(), asyncio.Event()
        channel = supabase.channel("room").on_broadcast("hi", lambda _: heard.set())
        await channel.subscribe(lambda *_: joined.set())
        await joined.wait()
        await asyncio.to_thread(broadcast)
        await heard.wait()
        await supabase.realtime.close()

    asyncio.run(asyncio.wait_for(listen(), 10))


def test_no_other_host_gets_the_tag(sandbox, monkeypatch):
    class Echo(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(302 if self.path == "/away" else 200)
            self.send_header("location", f"http://example.test:{server.server_port}")
            self.end_headers()
            self.wfile.write(self.headers["user-agent"].encode())

    server = HTTPServer(("127.0.0.1", 0), Echo)
    Thread(target=server.serve_forever, daemon=True).start()
    here = socket.getaddrinfo(*server.server_address, type=socket.SOCK_STREAM)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: here)
    for host, is_tagged in [("localhost", True), ("localhost.example", False)]:
        url = f"http://{host}:{server.server_port}"
        with httpx.Client(trust_env=False) as http:
            assert (sandbox.id in http.get(url).text) == is_tagged

    local = f"http://localhost:{server.server_port}"
    with httpx.Client(trust_env=False, follow_redirects=True) as http:
        assert http.get(f"{local}/away").text == http.headers["user-agent"]
    with build_opener(ProxyHandler({"http": local})).open(url) as proxied:
        assert sandbox.id not in proxied.read().decode()
