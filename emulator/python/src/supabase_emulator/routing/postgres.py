"""psycopg 3. A connection or a pool outlives a test, so during one, a connection to
the main database works through a twin that is connected to the sandbox."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from psycopg import BaseConnection, OperationalError, pq
from psycopg._cursor_base import BaseCursor
from psycopg._preparing import PrepareManager
from psycopg.conninfo import make_conninfo
from psycopg.pq.abc import PGconn

from ..emulator import Sandbox
from .current import sandbox_for

# A statement that changes a setting for the rest of the connection.
SETTING = re.compile(
    rb"\s*(set\s+(?!local|transaction|constraints)|reset\s|select set_config\([^;]*false\))[^;]*;?\s*",
    re.IGNORECASE,
)


@dataclass
class Twin:
    sandbox: Sandbox
    pgconn: PGconn
    prepared: PrepareManager


def route_psycopg() -> None:
    # All that psycopg does with a server goes through these three attributes.
    _replace(BaseConnection, "pgconn", "pgconn")
    _replace(BaseConnection, "_prepared", "prepared")
    cursor: Any = BaseCursor
    cursor._pgconn = property(lambda it: it._conn.pgconn, lambda *_: None)

    convert = cursor._convert_query

    def convert_and_note(self: Any, *args: object, **kwargs: object) -> object:
        query = convert(self, *args, **kwargs)
        connection = self._conn
        if SETTING.fullmatch(query.query) and (
            _twin(connection) is None
            or connection.pgconn.transaction_status == pq.TransactionStatus.IDLE
        ):
            setting = (query.query, query.params, query.types, query.formats)
            vars(connection).setdefault("_emulator_settings", []).append(setting)
        return query

    cursor._convert_query = convert_and_note


def _replace(owner: type, name: str, field: str) -> None:
    """Makes an attribute give the twin's field, while there is a twin."""

    def get(connection: object) -> object:
        if name not in vars(connection):
            raise AttributeError(name)
        twin = _twin(connection)
        return getattr(twin, field) if twin else vars(connection)[name]

    setattr(owner, name, property(get, lambda it, to: vars(it).update({name: to})))


def _twin(connection: object) -> Twin | None:
    state = vars(connection)
    sandbox = None if state.get("_closed", True) else _sandbox_of(state["pgconn"])
    twin: Twin | None = state.get("_emulator_twin")
    if twin and twin.sandbox is not sandbox:
        state.pop("_emulator_twin").pgconn.finish()
        state["_prepared"].prepare_threshold = twin.prepared.prepare_threshold
        twin = None
    if sandbox and not twin:
        twin = state["_emulator_twin"] = _open(state, sandbox)
    return twin


def _sandbox_of(own: PGconn) -> Sandbox | None:
    if own.status != pq.ConnStatus.OK or own.db != b"postgres":
        return None
    sandbox = sandbox_for(own.host.decode())
    is_emulator = sandbox and int(own.port or 0) == urlsplit(sandbox.db_url).port
    return sandbox if is_emulator else None


def _open(state: dict[str, Any], sandbox: Sandbox) -> Twin:
    own: PGconn = state["pgconn"]
    options = {it.keyword.decode(): it.val.decode() for it in own.info if it.val}
    pgconn = pq.PGconn.connect(
        make_conninfo("", **{**options, "dbname": sandbox.id}).encode()
    )
    if pgconn.status != pq.ConnStatus.OK:
        raise OperationalError(pgconn.error_message.decode())
    for setting in state.get("_emulator_settings", []):
        pgconn.exec_params(*setting)
    pgconn.nonblocking = own.nonblocking
    pgconn.notice_handler = own.notice_handler
    pgconn.notify_handler = own.notify_handler
    prepared = PrepareManager()
    prepared.prepare_threshold = state["_prepared"].prepare_threshold
    return Twin(sandbox, pgconn, prepared)
