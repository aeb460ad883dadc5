"""From the sheet to BigQuery, with Google doing the opposite of what the other tests assume."""

from datetime import date
from decimal import Decimal


def test_a_sync_needs_none_of_the_unconfirmed_behaviours(user, cloud, google):
    sheets, bigquery, flawed = google.sheets, cloud.bigquery, date(2024, 2, 1)
    sheets.paste_keeps_messages, sheets.paste_keeps_formats = True, False
    sheets.history, sheets.refusal_loads_first = "blocked_until_pasted", False
    sheets.end_date_included = True
    sheets.rewrite = lambda pair, rows: [(d, "#N/A" if d == flawed else v) for d, v in rows]
    bigquery.sheet_lag, bigquery.error_cells_are_null = 1, True
    assert user.sync("--pairs EURUSD").rows[0]["added"] == 55
    assert [each.state for each in cloud.dataform.invocations] == ["FAILED", "SUCCEEDED"]
    assert user.json("rate EUR USD --date 2024-03-01").rows[0]["rate"] == Decimal("1.0813")
