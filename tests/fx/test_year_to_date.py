"""The year to each month's end, which only the legs of periods show."""

from decimal import Decimal

from fxflow.days import Window
from fxflow.fx.store import warehouse_for
from tests.fx.batches import batch, day, series

PAIR = "currency_from = 'EUR' AND currency_to = 'USD'"


def test_the_mean_runs_from_the_years_start_and_needs_every_day(either_warehouse):
    weekdays = [each for each in Window(day("01-01"), day("03-31")) if each.weekday() < 5]
    rates = {str(each): each.month for each in weekdays}
    warehouse = warehouse_for(either_warehouse)
    warehouse.publish(batch(series("EURUSD", rates, through="03-31")))

    with warehouse.reading() as reader:
        rows = reader.rows(
            "SELECT year_starts, period, average, complete"
            f" FROM {{commons}}.currency_exchange_period_legs WHERE {PAIR} AND period_type = 'ytd'"
            " AND year_starts IN (1, 2) AND period <= '2024-04' ORDER BY year_starts, period"
        )
        public = reader.rows(
            f"SELECT DISTINCT period_type FROM {{commons}}.currency_exchange_periods WHERE {PAIR}"
        )
    assert [tuple(row.values()) for row in rows] == [
        (1, "2024-01", 1, True),
        (1, "2024-02", Decimal("1.47727272727"), True),  # (23 + 21 * 2) / 44
        (1, "2024-03", Decimal("1.96923076923"), True),  # (23 + 21 * 2 + 21 * 3) / 65
        (1, "2024-04", Decimal("1.96923076923"), False),
        (2, "2024-01", 1, False),
        (2, "2024-02", 2, True),
        (2, "2024-03", Decimal("2.5"), True),
        (2, "2024-04", Decimal("2.5"), False),
    ]
    assert {row["period_type"] for row in public} == {"month", "quarter", "year"}
