from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fxflow.days import DAY, Window
from fxflow.fx.pairs import Pair
from fxflow.fx.publishers import BDI, INFOREURO, NBP, PUBLISHERS, TREASURY, WORLD
from fxflow.fx.sources.official import treasury
from fxflow.fx.sources.official.asking import cheapest_split, pieces
from tests.standins.publishers import NAMES
from tests.user import ROOT

days = st.dates(date(1999, 1, 1), date(2030, 1, 1))


def test_two_sources_reach_153_currencies():
    assert len(WORLD & (BDI.current | INFOREURO.current)) == 153


def test_a_series_runs_the_way_that_it_is_published():
    assert BDI.series(Pair("AED", "USD")) == (Pair("EUR", "AED"), Pair("EUR", "USD"))
    assert NBP.series(Pair("PLN", "USD")) == (Pair("USD", "PLN"),)


@pytest.mark.parametrize(
    ("name", "holidays"),
    [
        ("nbp", "01-01 04-01 05-01 05-03 05-30 08-15 11-01 11-11 12-24 12-25 12-26"),
        ("boc", "01-01 02-19 03-29 05-20 07-01 08-05 09-02 09-30 10-14 11-11 12-25 12-26"),
        ("cnb", "01-01 03-29 04-01 05-01 05-08 07-05 10-28 12-24 12-25 12-26"),
        ("norges", "01-01 03-28 03-29 04-01 05-01 05-09 05-17 05-20 12-24 12-25 12-26 12-31"),
        ("ptax", "01-01 02-12 02-13 03-29 05-01 05-30 11-15 11-20 12-25 12-31"),
    ],
)
def test_the_weekdays_of_2024_on_which_no_rate_is_owed(name, holidays):
    publisher, year = PUBLISHERS[name], Window(date(2024, 1, 1), date(2024, 12, 31))
    open_days = publisher.open_days(publisher.series_of("USD"), year)
    closed = [f"{day:%m-%d}" for day in year if day.weekday() < 5 and day not in open_days]
    assert closed == holidays.split()


@pytest.mark.parametrize(
    ("name", "pair", "covered_through", "first_stale_day"),
    [
        ("nbp", "USDPLN", "2024-03-07", "2024-03-09"),
        ("nbp", "AEDUSD", "2024-03-07", "2024-03-14"),
        ("boc", "USDCAD", "2022-12-23", "2022-12-29"),  # Christmas on a Sunday closes two days.
        ("hmrc", "GBPUSD", "2024-03-31", "2024-04-02"),
        ("treasury", "USDEUR", "2024-03-30", "2024-04-16"),
    ],
)
def test_when_a_series_turns_stale(name, pair, covered_through, first_stale_day):
    covered, day = map(date.fromisoformat, (covered_through, first_stale_day))
    assert not PUBLISHERS[name].is_stale(Pair.named(pair), covered, day - DAY)
    assert PUBLISHERS[name].is_stale(Pair.named(pair), covered, day)


def test_each_of_the_treasurys_currencies_has_a_label():
    assert treasury.NAMING["labels"].keys() == TREASURY.currencies - {"USD"}


def test_the_manual_lists_every_source():
    page = (ROOT / "docs/sources.md").read_text()
    for each in map(PUBLISHERS.get, ["ecb", *NAMES]):
        assert f"| `{each.name}` | {each.title} | {len(each.current)} |" in page


@given(days, st.integers(0, 400), st.integers(1, 100))
def test_pieces_cover_a_window_once(start, length, longest):
    window = Window(start, start + length * DAY)
    parts = list(pieces(window, longest))
    assert [day for part in parts for day in part] == list(window)
    assert max(part.days for part in parts) <= longest


@given(st.lists(st.integers(0, 40), min_size=1, max_size=30))
def test_the_split_leaves_no_day_out_and_no_other_is_cheaper(ages):
    end = date(2024, 3, 15)
    wanted = {str(n): Window(end - age * DAY, end) for n, age in enumerate(ages)}
    histories, split = cheapest_split(wanted, end + DAY, lambda day: Window(day, end).days)
    for code, window in wanted.items():
        assert set(window) <= {*histories.get(code, ()), *Window(split, end)}
    fewest = min(tables + sum(age >= tables for age in ages) for tables in range(42))
    assert len(histories) + Window(split, end).days == fewest
