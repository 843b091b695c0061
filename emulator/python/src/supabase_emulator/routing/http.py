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
        # Through a proxy, the tunnel or the request line names the real host.
        target = lines[0].decode("latin-1").split(" ")[1] if lines else "/"
        named = None if target.startswith("/") else urlsplit(target).hostname
        host = connection._tunnel_host or named or connection.host
        agent = _tagged(host, own[len(HEADER) :].decode("latin-1"))
        if agent:
            lines[:] = [it for it in lines if it is not own]
            lines.append(b"User-Agent: " + agent.encode("latin-1"))

    _before(HTTPConnection, "endheaders", tag)


def route_httpx() -> None:
    """Covers supabase-py, but for Realtime."""
    import httpx

    def tagged(request: httpx.Request) -> httpx.Request:
        agent = _tagged(request.url.host, request.headers.get("user-agent", ""))
        if not agent:
            return request
        # A copy, as a redirect takes the original's headers to any host.
        copy = httpx.Request(
            request.method,
            request.url,
            headers=request.headers,
            stream=request.stream,
            extensions=request.extensions,
        )
        copy.headers["user-agent"] = agent
        return copy

    def route(owner: type, name: str) -> None:
        send = getattr(owner, name)
        setattr(owner, name, lambda self, request: send(self, tagged(request)))

    route(httpx.HTTPTransport, "handle_request")
    route(httpx.AsyncHTTPTransport, "handle_async_request")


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
