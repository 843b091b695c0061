"""Calls to the emulator that reach the backend named by their URL, in any test."""

import json
from contextlib import closing
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit

Json = dict[str, Any]


class EmulatorError(Exception):
    """A refusal by the emulator. For SQL, `code` is the SQLSTATE."""

    def __init__(self, message: str, status: int = 0, code: str | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.code = code


class UnroutedConnection(HTTPConnection):
    """A connection that routing leaves alone."""


def request(method: str, url: str, key: str, body: object = None) -> Any:
    """Calls a route with a key, and raises unless it succeeds."""
    parts = urlsplit(url)
    headers = {
        "apikey": key,
        "authorization": f"Bearer {key}",
        "content-type": "application/json",
    }
    # `str` writes a UUID, a date or a decimal as Postgres reads it.
    data = None if body is None else json.dumps(body, default=str)
    with closing(UnroutedConnection(parts.netloc)) as connection:
        connection.request(method, f"{parts.path}?{parts.query}", data, headers)
        response = connection.getresponse()
        text = response.read().decode()
    if response.status < 300:
        return json.loads(text) if text else None
    is_json = "json" in response.getheader("content-type", "")
    refusal: Json = json.loads(text) if is_json else {}
    raise EmulatorError(
        refusal.get("message") or refusal.get("msg") or f"{method} {url}: {text}",
        response.status,
        refusal.get("error_code") or refusal.get("code"),
    )
