"""Tags the User-Agent of what HTTP and WebSocket clients send to this machine."""

from collections.abc import Callable
from functools import wraps
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit

from ..control import UnroutedConnection
from .current import sandbox_for

TAG = "EmulatorSandbox/"
HEADER = b"user-agent:"


def route_standard_library() -> None:
    """Covers urllib, urllib3 and requests."""

    def tag(connection: Any, *_: object, **__: object) -> None:
        if isinstance(connection, UnroutedConnection):
            return
        lines: list[bytes] = connection._buffer
        own = next((it for it in lines if it.lower().startswith(HEADER)), b"")
        agent = _tagged(connection.host, own[len(HEADER) :].decode("latin-1"))
        if agent:
            lines[:] = [it for it in lines if it is not own]
            lines.append(b"User-Agent: " + agent.encode("latin-1"))

    _before(HTTPConnection, "endheaders", tag)


def route_httpx() -> None:
    """Covers supabase-py, but for Realtime."""
    import httpx

    def tag(_: object, request: httpx.Request) -> None:
        agent = _tagged(request.url.host, request.headers.get("user-agent", ""))
        if agent:
            request.headers["user-agent"] = agent

    _before(httpx.HTTPTransport, "handle_request", tag)
    _before(httpx.AsyncHTTPTransport, "handle_async_request", tag)


def route_websockets() -> None:
    from websockets.client import ClientProtocol
    from websockets.http11 import Request

    def tag(_: object, request: Request) -> None:
        headers = request.headers
        host = urlsplit(f"//{headers['Host']}").hostname or ""
        agent = _tagged(host, headers.get("User-Agent", ""))
        if agent:
            headers.pop("User-Agent", None)
            headers["User-Agent"] = agent

    _before(ClientProtocol, "send_request", tag)


def _tagged(host: str, agent: str) -> str | None:
    """The User-Agent to send instead, unless this one will do."""
    sandbox = sandbox_for(host)
    if sandbox is None or TAG in agent:
        return None
    return f"{agent} {sandbox.user_agent_tag}".strip()


def _before(owner: type, name: str, prepare: Callable[..., None]) -> None:
    """Shows `prepare` the arguments of each call of a method."""
    method = getattr(owner, name)

    @wraps(method)
    def prepared(*args: object, **kwargs: object) -> object:
        prepare(*args, **kwargs)
        return method(*args, **kwargs)

    setattr(owner, name, prepared)
