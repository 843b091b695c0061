"""What a test can do with a backend."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal
from urllib.parse import quote, urlencode
from uuid import uuid4

from .control import EmulatorError, Json, request

if TYPE_CHECKING:
    from supabase import Client

Aal = Literal["aal1", "aal2"]


@dataclass(frozen=True)
class User:
    """A user that a test made."""

    id: str
    email: str
    phone: str
    password: str


class Backend:
    """One database with its users, files, inbox and clock."""

    def __init__(self, status: Json, api_url: str, db_url: str) -> None:
        self.status = status
        self.api_url = api_url
        self.db_url = db_url
        self.anon_key: str = status["anon_key"]
        self.service_role_key: str = status["service_role_key"]
        self._messages_taken: set[str] = set()

    def control(self, method: str, route: str, body: object = None) -> Any:
        """Calls a route of the control API, such as `control("GET", "/clock")`."""
        url = f"{self.api_url}/_emulator/v1{route}"
        return request(method, url, self.service_role_key, body)

    def create_user(
        self,
        email: str | None = None,
        *,
        phone: str | None = None,
        password: str = "test-Password-1",
        confirmed: bool = True,
        user_metadata: Json | None = None,
        app_metadata: Json | None = None,
    ) -> User:
        """Makes a user through the admin API, so that the project's triggers run."""
        if not email and not phone:
            email = f"user-{uuid4().hex[:8]}@example.com"
        fields = {
            "email": email,
            "phone": phone,
            "password": password,
            "email_confirm": confirmed and bool(email),
            "phone_confirm": confirmed and bool(phone),
            "user_metadata": user_metadata,
            "app_metadata": app_metadata,
        }
        url = f"{self.api_url}/auth/v1/admin/users"
        made = request("POST", url, self.service_role_key, fields)
        return User(made["id"], made["email"], made["phone"], password)

    def session(self, user: User | str, *, aal: Aal | None = None) -> Json:
        """A session for a user or an email address, without the password."""
        who = {"email": user} if isinstance(user, str) else {"user_id": user.id}
        session: Json = self.control("POST", "/sessions", {**who, "aal": aal})
        return session

    def sql(
        self,
        query: str,
        params: Sequence[object] = (),
        *,
        as_user: User | str | None = None,
    ) -> list[Json]:
        """Runs SQL with `$1` parameters, as `postgres` or a user, and gives the rows."""
        who = as_user.id if isinstance(as_user, User) else as_user
        body = {"query": query, "params": list(params), "as": who}
        answer = self.control("POST", "/sql", body)
        return [
            dict(zip(answer["columns"], row, strict=True)) for row in answer["rows"]
        ]

    def inbox(self, to: str | None = None) -> list[Json]:
        """The mail and SMS sent so far, newest first."""
        query = "" if to is None else f"?{urlencode({'to': to})}"
        return list(self.control("GET", f"/inbox{query}"))

    def wait_for_message(self, to: str, *, timeout: float = 10) -> Json:
        """The newest message that an earlier call has not seen, with `link` and `code`."""
        query = {"to": to, "wait_ms": str(round(timeout * 1000))}
        seen = [it["id"] for it in self.inbox(to) if it["id"] in self._messages_taken]
        if seen:
            query["after"] = seen[0]
        messages: list[Json] = self.control("GET", f"/inbox?{urlencode(query)}")
        if not messages:
            raise EmulatorError(f"No message came to {to} in {timeout} s.")
        self._messages_taken.add(messages[0]["id"])
        return messages[0]

    def now(self) -> datetime:
        """The time behind tokens, codes, signed URLs, cron and `now()`."""
        return self._clock("GET")

    def advance_clock(self, seconds: float) -> datetime:
        """Moves the clock forward."""
        return self._clock("POST", {"advance_seconds": seconds})

    def set_clock(self, time: datetime) -> datetime:
        """Sets the clock, which ticks on from there. A naive time is local."""
        return self._clock("POST", {"set": time.astimezone().isoformat()})

    def fault(self, path: str, **rule: object) -> None:
        """Makes matching requests fail, wait or get a canned answer."""
        self.control("POST", "/faults", {"path": path, **rule})

    def clear_faults(self) -> None:
        """Removes every fault."""
        self.control("DELETE", "/faults")

    def requests(self, *, after: int = 0) -> list[Json]:
        """The latest requests, newest first. `after` is the id of one."""
        return list(self.control("GET", f"/requests?after={after}"))

    def reset(self) -> None:
        """Goes back to the migrations and seeds."""
        self.control("POST", "/reset")

    def snapshot(self, name: str) -> None:
        """Keeps the present state under a name that the whole server shares."""
        self.control("PUT", f"/snapshots/{quote(name, safe='')}")

    def restore(self, name: str) -> None:
        """Goes back to a snapshot."""
        self.control("POST", f"/snapshots/{quote(name, safe='')}/restore")

    def anon(self) -> "Client":
        """A new supabase-py client that is signed out."""
        return self._client(self.anon_key)

    def admin(self) -> "Client":
        """A new client with the service role, which row security does not limit."""
        return self._client(self.service_role_key)

    def as_user(self, user: User | str, *, aal: Aal | None = None) -> "Client":
        """A new client that is signed in as a user."""
        session = self.session(user, aal=aal)
        client = self.anon()
        client.auth.set_session(session["access_token"], session["refresh_token"])
        return client

    def _client(self, key: str) -> "Client":
        # supabase-py is needed only by those who ask for a client.
        from supabase import ClientOptions, create_client

        return create_client(self.api_url, key, ClientOptions(auto_refresh_token=False))

    def _clock(self, method: str, move: Json | None = None) -> datetime:
        return datetime.fromisoformat(self.control(method, "/clock", move)["now"])
