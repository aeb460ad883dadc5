"""Against Google itself: `uv run pytest -m live -n 0`.

Put FXFLOW_CREDENTIALS_FILE and FXFLOW_SPREADSHEET_ID in `.env.live`, in the repository's root. Use
a scratch spreadsheet. For BigQuery add FXFLOW_GCP_PROJECT, of a scratch project: the tests write to
its Firestore database and to the datasets fxflow_live_landing and fxflow_live_commons.
"""

from decimal import Decimal

import pytest
from dotenv import dotenv_values

from tests.user import ROOT

pytestmark = [pytest.mark.live, pytest.mark.timeout(1800)]


@pytest.mark.parametrize(
    ("source", "warehouse"),
    [("googlefinance", "duckdb"), ("googlefinance", "bigquery"), ("ecb", "duckdb")],
)
def test_a_backfill_and_a_second_run(user, use, monkeypatch, source, warehouse):
    for name in (
        "ECB_URL",
        "SHEETS_URL",
        "DRIVE_URL",
        "BIGQUERY_URL",
        "DATAFORM_URL",
        "RETRY_PAUSE",
    ):
        monkeypatch.delenv(f"FXFLOW_{name}")
    monkeypatch.delenv("FIRESTORE_EMULATOR_HOST")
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
