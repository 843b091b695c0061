"""Sends what a process asks of the emulator's usual addresses to a sandbox."""

from contextlib import suppress
from functools import cache

from . import http


@cache
def route_clients() -> None:
    """Changes each client library that is installed, once."""
    http.route_standard_library()
    for route in (http.route_httpx, http.route_websockets, _route_psycopg):
        with suppress(ImportError):
            route()


def _route_psycopg() -> None:
    from .postgres import route_psycopg

    route_psycopg()
