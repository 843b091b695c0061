from datetime import UTC, datetime

import httpx
import pytest

from supabase_emulator import EmulatorError


def test_users_and_sql(sandbox):
    ann, bob = sandbox.create_user(), sandbox.create_user("bob@example.com")
    sandbox.sql("insert into notes (body) values ($1)", ["é"], as_user=ann)

    def seen_by(client):
        return len(client.table("notes").select("*").execute().data)

    clients = [sandbox.as_user(ann), sandbox.as_user(bob.email), sandbox.admin()]
    assert [seen_by(client) for client in clients] == [1, 0, 3]
    with pytest.raises(EmulatorError, match="nowhere") as refusal:
        sandbox.sql("table nowhere")
    assert refusal.value.code == "42P01"


def test_inbox(sandbox):
    auth, email = sandbox.anon().auth, "ann+1@example.com"
    auth.sign_in_with_otp({"email": email})
    code = sandbox.wait_for_message(email)["code"]
    assert auth.verify_otp({"email": email, "token": code, "type": "email"}).session
    with pytest.raises(EmulatorError, match="No message came"):
        sandbox.wait_for_message(email, timeout=0.01)


def test_clock(sandbox, emulator):
    sandbox.set_clock(datetime(2090, 12, 31, tzinfo=UTC))
    assert sandbox.advance_clock(86400).year == sandbox.now().year == 2091
    assert emulator.now().year < 2090


def test_faults(sandbox):
    url = f"{sandbox.api_url}/rest/v1/notes"
    sandbox.fault("/rest", status=500)
    httpx.get(url)
    sandbox.clear_faults()
    httpx.get(url)
    assert [it["status"] for it in sandbox.requests()[:2]] == [200, 500]


def test_snapshots(sandbox):
    sandbox.snapshot(sandbox.id)
    sandbox.reset()
    assert sandbox.sql("table notes") == []
    sandbox.restore(sandbox.id)
    assert len(sandbox.sql("table notes")) == 2
