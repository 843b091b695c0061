"""Gives each pytest test a sandbox, and sends it all that the test does."""

import os
import warnings
from collections.abc import Generator, Iterator

import pytest

from .control import EmulatorError
from .emulator import Emulator, Sandbox, connect_emulator
from .routing import current, route_clients

LOG = "/requests?events=true"
MOST_NAMED = 10
SANDBOX = pytest.StashKey[Sandbox]()


class MainDatabaseWarning(pytest.PytestWarning):
    """A request missed its sandbox."""


def pytest_configure() -> None:
    route_clients()


@pytest.fixture(scope="session")
def emulator() -> Emulator:
    """The server, which as a backend is the main database."""
    try:
        found = connect_emulator()
    except EmulatorError as error:
        pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)
    return found


@pytest.fixture
def sandbox(_emulator_sandbox: Sandbox) -> Sandbox:
    """This test's own backend."""
    return _emulator_sandbox


@pytest.fixture(autouse=True)
def _emulator_sandbox(
    emulator: Emulator, request: pytest.FixtureRequest
) -> Iterator[Sandbox]:
    # Fixtures of a wider scope have written to the main database by now.
    own = emulator.create_sandbox(os.environ.get("EMULATOR_SANDBOX_FROM", "@main"))
    request.node.stash[SANDBOX] = own
    latest = max((it["id"] for it in emulator.control("GET", LOG)), default=0)
    with current.running(own):
        yield own
    own.delete()
    logged = reversed(emulator.control("GET", f"{LOG}&after={latest}"))
    strays = (it for it in logged if it["status"] is not None or it["method"] == "SQL")
    names = list(dict.fromkeys(f"{it['method']} {it['path']}" for it in strays))
    if names:
        warnings.warn(
            "These reached the main database, and no sandbox, during this test: "
            + ", ".join(names[:MOST_NAMED]),
            MainDatabaseWarning,
            stacklevel=1,
        )


@pytest.hookimpl(tryfirst=True)
def pytest_fixture_setup(
    fixturedef: pytest.FixtureDef[object], request: pytest.FixtureRequest
) -> None:
    """Opens the sandbox first: in pytest 8 a suite's autouse fixtures precede ours."""
    if request.scope == "function" and fixturedef.argname != "_emulator_sandbox":
        request.getfixturevalue("_emulator_sandbox")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Adds the request log to the report of a failing test."""
    report = yield
    if report.failed and report.when != "teardown" and SANDBOX in item.stash:
        report.sections.append(("emulator requests", _log(item.stash[SANDBOX])))
    return report


def _log(own: Sandbox) -> str:
    try:
        requests = own.requests()
    except (OSError, EmulatorError) as error:
        return str(error)
    lines = []
    for it in reversed(requests):
        lines.append(f"{it['status']} {it['method']} {it['path']} {it['role'] or ''}")
        lines.extend(f"    {note}" for note in it["notes"])
    return "\n".join(lines)
