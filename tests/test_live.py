"""Against the real services: `uv run pytest -m live -n 0`.

`-k official` needs no account. For the rest:

Put FXFLOW_CREDENTIALS_FILE and FXFLOW_SPREADSHEET_ID in `.env.live`, in the repository's root. Use
a scratch spreadsheet. For BigQuery add FXFLOW_GCP_PROJECT, of a scratch project: the tests write to
its Firestore database and to the datasets fxflow_live_landing and fxflow_live_commons.
"""

from decimal import Decimal

import pytest
from dotenv import dotenv_values

from fxflow import days
from fxflow.fx.publishers import PUBLISHERS
from fxflow.fx.sync.replies import Reply
from tests.fx.sources.reading import read
from tests.standins.loopback import ENDPOINTS
from tests.standins.publishers import NAMES
from tests.user import ROOT

pytestmark = [pytest.mark.live, pytest.mark.timeout(1800)]


@pytest.fixture(autouse=True)
def real_services(home, monkeypatch):
    pauses = ("FXFLOW_RETRY_PAUSE", "FXFLOW_REQUEST_PAUSE")
    for name in (*ENDPOINTS, *pauses, "FIRESTORE_EMULATOR_HOST"):
        monkeypatch.delenv(name)


@pytest.mark.parametrize("name", NAMES)
def test_a_week_from_an_official_source(name):
    publisher = PUBLISHERS[name]
    start = days.today() - publisher.lookback - 2 * days.DAY  # Table B can be nine days apart.
    replies = read(name, start=start)
    assert {code: each for code, each in replies.items() if not isinstance(each, Reply)} == {}
    silent = [code for code, reply in replies.items() if not reply.observations]
    assert len(silent) <= len(replies) // 10, silent
    # A wrong direction, or a rate for 100 yen, would put the dollar far outside this range.
    last = {code: each.observations[-1][1] for code, each in replies.items() if each.observations}
    ratio = last["JPY"] / last.get("USD", 1)
    assert 50 < (1 / ratio if publisher.prices_in_base else ratio) < 500


@pytest.mark.parametrize("name", ["bdi", "inforeuro"])
def test_an_official_history_of_one_currency(name):
    reply = read(name, "AED", start=PUBLISHERS[name].first_day)["AED"]
    assert {day.year for day, _ in reply.observations} >= set(range(1999, days.today().year))


@pytest.mark.parametrize(
    ("source", "warehouse"),
    [("googlefinance", "duckdb"), ("googlefinance", "bigquery"), ("ecb", "duckdb")],
)
def test_a_backfill_and_a_second_run(user, use, source, warehouse):
    use(dotenv_values(ROOT / ".env.live"))
    use({"FXFLOW_SOURCE": source, "FXFLOW_WAREHOUSE": warehouse})
    use(
        {f"FXFLOW_{role.upper()}_DATASET": f"fxflow_live_{role}" for role in ("landing", "commons")}
    )

    user.sync("--pairs EURUSD,IDRUSD --recreate-spreadsheet")
    assert {row["added"] for row in user.sync("--pairs EURUSD,IDRUSD").rows} == {0}
    (rate,) = user.json("rate EUR USD --date 2024-03-01").rows
    assert rate["rate_date"] == "2024-03-01"
    assert abs(rate["rate"] - Decimal("1.0813")) < Decimal("0.01")
    # Over a stored table's columns. BigQuery could fold constants away, and so never have to turn
    # the function's correlated subqueries into joins.
    (row,) = user.sql(
        "SELECT {commons}.udf_convert_currency(date, currency_from, currency_to, 1000000) AS usd"
        " FROM {commons}.currency_exchange_history"
        " WHERE currency_from = 'EUR' AND currency_to = 'USD' AND date = DATE '2024-03-01'"
    )
    assert row["usd"] == round(1000000 * rate["rate"], 2)
    (row,) = user.sql(
        "SELECT {commons}.udf_convert_currency(date, 'IDR', currency_to, 1000000) AS usd"
        " FROM {commons}.currency_exchange_history"
        " WHERE currency_from = 'EUR' AND currency_to = 'USD' AND date = DATE '2024-03-01'"
    )
    assert 60 < row["usd"] < 67
    user.run("doctor")
