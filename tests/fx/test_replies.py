from datetime import date
from decimal import Decimal

import pytest

from fxflow.days import Window
from fxflow.fx.coverage import Coverage
from fxflow.fx.pairs import Pair
from fxflow.fx.publishers import ECB
from fxflow.fx.sync.plan import Fetch
from fxflow.fx.sync.replies import Reply, check


def march(day):
    return date(2024, 3, day)


def judged(rows, answered=(4, 15), known=None):
    known = known and Coverage(Window(*map(march, known)))
    fetch = Fetch(Pair("EUR", "USD"), Window(march(4), march(15)), known)
    observations = [(march(day), Decimal(rate)) for day, rate in rows]
    return check(ECB, fetch, Reply("b", observations, Window(*map(march, answered))), march(15))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ((5, "0"), "0 for 2024-03-05"),
        ((5, "-1.1"), "-1.1 for 2024-03-05"),
        ((5, "NaN"), "NaN for 2024-03-05"),
        ((5, "1e30"), "cannot be a rate"),
        ((5, "1e-19"), "more than 18 decimal places"),
        ((16, "1.1"), "in the future"),
        ((4, "1.2"), "two rates for 2024-03-04"),
    ],
)
def test_one_impossible_row_refuses_the_series(row, cause):
    assert cause in judged([(4, "1.1"), row]).cause


def test_repeats_and_rows_outside_the_window_are_left_out():
    assert judged([(1, "0"), (4, "1.1"), (4, "1.10")]).rates == {march(4): Decimal("1.1")}


def test_coverage_never_shrinks():
    assert judged([], answered=(4, 6), known=(1, 11)).covered == Window(march(1), march(11))


def test_coverage_never_jumps_a_hole():
    assert "nothing between" in judged([(14, "1.1")], answered=(14, 15), known=(1, 11)).cause
