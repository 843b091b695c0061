"""A running server and its sandboxes."""

import os

from .backend import Backend
from .control import EmulatorError, Json, request

DEFAULT_URL = "http://127.0.0.1:54321"


class Sandbox(Backend):
    """A private copy of the backend, reached at its own `api_url` or by its tag."""

    def __init__(self, status: Json, address: Json) -> None:
        super().__init__(status, address["api_url"], address["db_url"])
        self.id: str = address["id"]
        self.user_agent_tag: str = address["user_agent_tag"]

    def delete(self) -> None:
        """Deletes the sandbox, if it is still there."""
        url = f"{self.status['api_url']}/_emulator/v1/sandboxes/{self.id}"
        try:
            request("DELETE", url, self.service_role_key)
        except EmulatorError as error:
            if error.status != 404:
                raise


class Emulator(Backend):
    """A running server. As a backend, it is the main database."""

    def __init__(self, status: Json) -> None:
        super().__init__(status, status["api_url"], status["db_url"])

    def create_sandbox(self, source: str | None = None) -> Sandbox:
        """A copy of the seeded state, of a snapshot, or of `"@main"` as it is now."""
        address = self.control("POST", "/sandboxes", {"from": source})
        return Sandbox(self.status, address)


def connect_emulator(url: str | None = None) -> Emulator:
    """Finds a server on this machine: at `url`, `EMULATOR_URL` or the usual port."""
    url = url or os.environ.get("EMULATOR_URL") or DEFAULT_URL
    try:
        return Emulator(request("GET", f"{url.rstrip('/')}/_emulator/status.json", ""))
    except (OSError, EmulatorError) as error:
        raise EmulatorError(
            f"No emulator answers at {url}. Run `emulator exec -- pytest`."
        ) from error
