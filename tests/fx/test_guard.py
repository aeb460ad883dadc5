from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fxflow.fx.sync.guard import Guard
from fxflow.fx.sync.replies import Hold
from tests.fx.batches import day, series


def screened(rates, guard=None):
    checked = series("USDTRY", {f"03-{n:02}": rate for n, rate in rates.items()})
    return (guard or Guard({}, {}, {checked.series: checked.rates[min(checked.rates)]})).screen(
        checked
    )


@pytest.mark.parametrize(
    ("rates", "held"),
    [
        (["0.0190", "1.5200", "0.0191"], [2]),
        (["1", "1.52", "1.52"], [2, 3]),  # A repeat confirms nothing.
        (["1", "1.52", "1.52", "1.51"], []),
        (["1", "1.25", "0.9375"], []),  # 25% exactly.
        (["1", "0.5", "9", "0.51"], [3]),
        (["1", "2", "1", "2.01"], [2, 4]),
    ],
)
def test_which_days_are_held(rates, held):
    assert [hold.day.day for hold in screened(dict(enumerate(rates, 1))).holds] == held


def test_a_hold_from_before_the_window_is_released_when_the_move_is_confirmed():
    pair, waiting = series("USDTRY", {"03-01": "1"}).series, Hold(day("03-02"), Decimal(2), "held")
    guard = Guard({pair: (day("03-01"), Decimal(1))}, {pair: [waiting]})
    assert screened({20: "2", 21: "2.01"}, guard).holds == [waiting._replace(event="confirmed")]


@pytest.mark.parametrize(
    ("rates", "held"),
    [("1", [1]), ("1 1", []), ("1 9", [1, 2]), ("9 9 1 1.01 1", [1, 2]), ("1 9 1", [2])],
)
def test_a_first_value_needs_others_to_bear_it_out(rates, held):
    found = screened(dict(enumerate(rates.split(), 1)), Guard({}, {}))
    assert [hold.day.day for hold in found.holds] == held


def test_a_wild_quote_is_dropped():
    checked = series("USDTRY", {"02-29": "1", "03-01": "1"}, quote=("03-02", "1.1"))
    assert Guard({}, {}).screen(checked).quote
    assert not Guard({}, {}).screen(replace(checked, quote=(day("03-02"), Decimal(2)))).quote


@given(st.lists(st.sampled_from(["1", "1.01", "2", "2.01", "5"]), min_size=1, max_size=12))
def test_more_days_never_hold_a_value_that_was_published(rates):
    def published(count):
        result = screened(dict(enumerate(rates[:count], 1)))
        return result.rates.keys() - {hold.day for hold in result.holds}

    assert all(published(n) <= published(n + 1) for n in range(1, len(rates) + 1))


def test_a_spike_is_held_reported_and_accepted(user, either_warehouse, google, market):
    spike = date(2024, 3, 12)
    google.sheets.rewrite = lambda _, rows: [(d, 9.5 if d == spike else v) for d, v in rows]
    assert "held back 2024-03-12" in user.sync("--pairs EURUSD").rows[0]["note"]
    assert user.json("rate EUR USD --date 2024-03-12").rows[0]["rate_date"] == "2024-03-11"
    assert user.json("periods EURUSD --from 2024-03-01").rows[0]["observations"] == 9

    assert "No EURUSD value is held on" in user.run("accept EURUSD --date 2024-03-11", code=2).err
    user.run("accept eur/usd")
    market.today += timedelta(1)
    assert user.sync("--full-refresh").rows[0]["note"] == ""
    assert user.json("rate EUR USD --date 2024-03-12").rows[0]["rate"] == Decimal("9.5")
    assert [row["event"] for row in user.json("rates EURUSD --revisions").rows] == [
        "held",
        "accepted",
    ]


def test_a_real_move_is_published_once_confirmed_and_a_glitch_once_corrected(user, google, market):
    moved = date(2024, 3, 14)
    user.sync("--pairs EURUSD,EURGBP")
    google.sheets.rewrite = lambda _, rows: [(d, v * 2 if d > moved else v) for d, v in rows]
    market.today = date(2024, 3, 16)
    assert {row["added"] for row in user.sync().rows} == {0}

    doubled = google.sheets.rewrite
    google.sheets.rewrite = lambda pair, rows: doubled(pair, rows) if pair == "EURUSD" else rows
    market.today = date(2024, 3, 20)
    assert {row["added"] for row in user.sync().rows} == {3}
    for pair, end in [("EURUSD", "confirmed"), ("EURGBP", "corrected")]:
        assert [row["event"] for row in user.json(f"rates {pair} --revisions").rows] == [
            "held",
            end,
        ]


def test_the_ecb_is_never_held(user, ecb, market):
    market.days[date(2024, 3, 12)]["USD"] = "1.5"
    assert user.sync("--pairs EURUSD").rows[0]["added"] == 57


def test_a_full_refresh_screens_the_first_day_too(user, google):
    user.sync("--pairs EURUSD")
    before = user.tables()
    google.sheets.rewrite = lambda _, rows: [(rows[0][0], 9.5), *rows[1:]]
    assert "held back 2023-12-27" in user.sync("--full-refresh").err
    assert user.tables() == before
