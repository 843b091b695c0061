"""The sandbox of the running test. It holds for all of the process's threads."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from ..emulator import Sandbox

LOOPBACK = re.compile(r"localhost|.*\.localhost|127(\.\d+){3}|::1", re.IGNORECASE)

_running: Sandbox | None = None


@contextmanager
def running(sandbox: Sandbox) -> Iterator[None]:
    global _running
    _running = sandbox
    try:
        yield
    finally:
        _running = None


def sandbox_for(host: str) -> Sandbox | None:
    """Where a request to a host goes. No other machine hears of a sandbox."""
    return _running if LOOPBACK.fullmatch(host) else None
