from datetime import date

from hypothesis import given
from hypothesis import strategies as st

from fxflow.days import Window
from fxflow.fx.coverage import Coverage
from fxflow.fx.pairs import Pair
from fxflow.fx.publishers import ECB, GOOGLEFINANCE
from fxflow.fx.sync.plan import LEAD_IN, windows

TODAY = date(2024, 3, 15)
EURUSD, EURJPY, USDJPY = Pair("EUR", "USD"), Pair("EUR", "JPY"), Pair("USD", "JPY")
COVERED = {EURUSD: Coverage(Window(date(2019, 12, 25), date(2024, 3, 10)))}


def spans(fetches):
    return {str(fetch.series): str(fetch.window) for fetch in fetches}


def test_a_cross_needs_both_euro_legs_from_the_earliest_start_that_uses_each():
    result = windows({USDJPY: date(2022, 1, 8), EURUSD: date(2020, 1, 8)}, {}, ECB, TODAY)
    assert spans(result.backfill) == {
        "EURJPY": "2022-01-01 to 2024-03-15",
        "EURUSD": "2020-01-01 to 2024-03-15",
    }


def test_a_covered_series_is_fetched_from_a_week_before_its_end():
    result = windows({EURUSD: date(2020, 1, 1)}, COVERED, ECB, TODAY)
    assert (result.backfill, spans(result.delta)) == ([], {"EURUSD": "2024-03-03 to 2024-03-15"})


def test_a_full_refresh_fetches_all_that_is_covered_whatever_the_start():
    result = windows({EURUSD: date(2023, 1, 1)}, COVERED, ECB, TODAY, full_refresh=True)
    assert spans(result.backfill) == {"EURUSD": "2019-12-25 to 2024-03-15"}


def test_nothing_is_asked_from_before_the_source_began():
    result = windows({EURUSD: date(1980, 1, 1)}, {}, ECB, TODAY)
    assert spans(result.backfill) == {"EURUSD": "1999-01-01 to 2024-03-15"}


def test_google_is_not_asked_for_a_day_that_has_not_ended():
    result = windows({USDJPY: date(2024, 1, 8)}, {}, GOOGLEFINANCE, TODAY)
    assert spans(result.backfill) == {"USDJPY": "2024-01-01 to 2024-03-14"}


past = st.dates(date(2000, 1, 1), TODAY)


@given(start=past, covered=st.tuples(past, past).map(sorted), full_refresh=st.booleans())
def test_the_window_and_the_coverage_leave_no_day_out(start, covered, full_refresh):
    known = Window(*covered)
    result = windows(
        {EURUSD: start}, {EURUSD: Coverage(known)}, ECB, TODAY, full_refresh=full_refresh
    )
    (fetch,) = result.backfill + result.delta
    assert known.joined(fetch.window) == Window(min(start - LEAD_IN, known.start), TODAY)
