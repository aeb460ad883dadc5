"""A secret in an address is used, and shown nowhere."""

import logging
from base64 import b64encode

import pytest

from fxflow.addresses import masked

SECRET = "hunter2"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("at http://me:a/b@c@host/x, twice", "at http://me:***@host/x, twice"),
        ("https://token@host/x", "https://***@host/x"),
        ("postgresql://me@host/db?password=x&a=1", "postgresql://me@host/db?password=***&a=1"),
        (
            "http://host/?api_key=x for me@a.org",
            "http://host/?api_key=*** for me@a.org",
        ),
        ("postgresql://USER:PASSWORD@HOST", "postgresql://USER:PASSWORD@HOST"),
    ],
)
def test_what_is_masked(text, shown):
    assert masked(text) == shown


def test_the_ecbs_password_is_sent_and_never_shown(user, ecb, use, home, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    use({"FXFLOW_ECB_URL": ecb.url.replace("://", f"://me:{SECRET}@")})
    results = [user.sync("--pairs EURUSD"), user.run("doctor")]
    sent = ecb.requests[0].headers["Authorization"]
    assert sent == "Basic " + b64encode(f"me:{SECRET}".encode()).decode()
    ecb.faults.extend([404, 404])
    results += [user.run(line, code=1) for line in ("sync", "doctor", "status", "check")]
    user.run("report")
    files = [home / "state.sqlite", tmp_path / "fxflow-report.html"]
    shown = repr(results) + caplog.text + "".join(str(file.read_bytes()) for file in files)
    assert "HTTP 404" in shown
    assert SECRET not in shown


@pytest.mark.parametrize("name", ["SHEETS", "DRIVE", "BIGQUERY", "DATAFORM"])
def test_an_address_for_google_cannot_hold_a_password(user, use, name):
    use({f"FXFLOW_{name}_URL": f"http://me:{SECRET}@127.0.0.1:9"})
    said = user.run("status", code=2).err
    assert f"FXFLOW_{name}_URL" in said
    assert SECRET not in said


def test_the_prefect_servers_password_is_not_shown(user, market, use):
    use({"PREFECT_API_URL": f"http://me:{SECRET}@127.0.0.1:9/api"})
    said = user.start("sync --offline").communicate()[1]
    assert "Cannot reach the Prefect server at http://me:***@" in said
