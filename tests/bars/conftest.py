import pytest

from fxflow.bars import minutes as clock
from tests.bars.minutes import at
from tests.standins.yahoo import Yahoo


@pytest.fixture
def yahoo(use, monkeypatch):
    with Yahoo() as server:
        use({"FXFLOW_YAHOO_URL": server.url})
        server.now = at(30)
        monkeypatch.setattr(clock, "now", lambda: server.now)
        yield server


@pytest.fixture(params=["duckdb", "postgresql", "pgbouncer"])
def database(request, use):
    if server := {"postgresql": "postgres", "pgbouncer": "pgbouncer"}.get(request.param):
        use({"FXFLOW_POSTGRES_URL": request.getfixturevalue(server)})
