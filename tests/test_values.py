from datetime import date

import pytest

from fxflow.currencies import minor_units, parse_currency
from fxflow.errors import InputError
from fxflow.fx.pairs import Pair, parse_pair, parse_pairs
from fxflow.fx.publishers import ECB, GOOGLEFINANCE
from tests.standins.market import real_history

EURUSD = Pair("EUR", "USD")


@pytest.mark.parametrize("text", ["USDEUR", "usd/eur", "USD-EUR", " Usd / Eur ", "usd_eur"])
def test_spellings_of_a_pair(text):
    assert parse_pair(text) == Pair("USD", "EUR")


def test_lists_of_pairs_lose_repeats_and_blanks():
    assert parse_pairs(["eurusd, EUR/USD,", "BTCUSD"]) == [EURUSD, Pair("BTC", "USD")]


@pytest.mark.parametrize(
    ("slip", "meant"),
    [("UDS", "USD"), ("EUX", "EUR"), ("GPB", "GBP"), ("JPN", "JPY"), ("euro", "EUR")],
)
def test_an_unknown_currency_suggests_the_closest(slip, meant):
    with pytest.raises(InputError, match=f"Did you mean {meant}"):
        parse_currency(slip)


def test_every_currency_that_the_ecb_ever_published_is_known():
    assert {code for rates in real_history().values() for code in rates} <= minor_units().keys()


def test_the_target_calendar_matches_what_the_ecb_published():
    span = range(date(2002, 1, 1).toordinal(), max(real_history()).toordinal() + 1)
    open_days = {day for day in map(date.fromordinal, span) if ECB.is_open(EURUSD, day)}
    assert open_days == {day for day in real_history() if day.year >= 2002}


@pytest.mark.parametrize(
    ("publisher", "covered_through", "today", "is_stale"),
    [
        (ECB, "2024-03-28", "2024-04-02", False),  # Easter lies between.
        (ECB, "2024-03-28", "2024-04-03", True),
        (ECB, "2024-03-13", "2024-03-14", False),  # Today's fixing may not be out yet.
        (GOOGLEFINANCE, "2024-03-12", "2024-03-14", False),
        (GOOGLEFINANCE, "2024-03-11", "2024-03-14", True),
    ],
)
def test_staleness_follows_the_calendar(publisher, covered_through, today, is_stale):
    covered_through, today = map(date.fromisoformat, (covered_through, today))
    assert publisher.is_stale(EURUSD, covered_through, today) == is_stale
