"""Runs the suite beside this file as a user would, against the real binary."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from supabase_emulator import Emulator

HERE = Path(__file__).parent


@pytest.fixture
def emulator():
    flags = ["--memory", "--json", "--exit-with-stdin", "--port", "0"]
    command = [os.environ["EMULATOR_BIN"], "serve", *flags, "--project", "project"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=HERE, **pipes) as server:
        yield Emulator(json.loads(server.stdout.readline()))


def run_suite(emulator, *args):
    env = {
        **os.environ,
        "PYTHONPATH": str(HERE.parent / "src"),
        # Compiling supabase-py again would take seconds in each process.
        "PYTHONDONTWRITEBYTECODE": "",
        "EMULATOR_URL": emulator.api_url,
        "SUPABASE_URL": emulator.api_url,
        "SUPABASE_ANON_KEY": emulator.anon_key,
        "SUPABASE_DB_URL": emulator.db_url,
    }
    command = [sys.executable, "-m", "pytest", "--rootdir", ".", "--color=no", *args]
    options = {"capture_output": True, "text": True, "timeout": 120}
    ran = subprocess.run(command, check=False, cwd=HERE / "suite", env=env, **options)
    return ran.stdout + ran.stderr


def test_each_test_gets_a_sandbox_under_xdist(emulator):
    output = run_suite(emulator, "-n", "2")
    assert "= 11 passed" in output, output
    assert emulator.sql("select body from notes") == [{"body": "for all"}]
    assert emulator.requests() == []
    assert emulator.control("GET", "/sandboxes") == []


def test_a_report_names_strays_and_has_the_request_log(emulator):
    output = run_suite(emulator, "mistakes.py")
    assert output.count("during this test: GET /rest/v1/notes\n") == 1, output
    assert output.count("during this test: SQL table notes\n") == 1, output
    assert "1 failed, 2 passed" in output, output
    assert "404 GET /rest/v1/nowhere anon" in output


def test_without_a_server_it_says_what_to_run(emulator):
    emulator.api_url += "/sandbox/gone"
    output = run_suite(emulator)
    assert "Run `emulator exec -- pytest`" in output, output
