import subprocess
import sys


def test_a_child_process_misses_the_sandbox(emulator):
    script = "import sys, urllib.request as it; it.urlopen(sys.argv[1])"
    url = f"{emulator.api_url}/rest/v1/notes"
    assert (
        subprocess.run([sys.executable, "-c", script, url], check=False).returncode == 0
    )


def test_a_child_process_sends_sql_to_the_main_database(emulator):
    script = "import sys, psycopg; psycopg.connect(sys.argv[1]).execute('table  notes')"
    subprocess.run([sys.executable, "-c", script, emulator.db_url], check=True)
    assert "SQL" not in [it["method"] for it in emulator.requests()]


def test_fails(client):
    assert client.table("nowhere").select("*").execute().data
