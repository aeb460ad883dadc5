from decimal import Decimal

import iso4217

from fxflow.currencies import CURRENT, EURO_RATES, WITHDRAWN, minor_units
from fxflow.fx.publishers import PUBLISHERS
from tests.standins.market import real_history


def test_the_current_codes_and_their_places_are_isos():
    assert {
        each.code: 8 if each.exponent is None else each.exponent for each in iso4217.Currency
    } == CURRENT
    assert not CURRENT.keys() & WITHDRAWN.keys()


def test_every_currency_that_a_source_can_give_is_known():
    given = set(EURO_RATES).union(*(each.currencies for each in PUBLISHERS.values()))
    assert given <= minor_units().keys()


def test_each_fixed_rate_has_six_figures_and_follows_on_from_the_ecbs_last():
    assert {len(Decimal(rate).as_tuple().digits) for rate, _ in EURO_RATES.values()} == {6}
    for code in EURO_RATES.keys() & PUBLISHERS["ecb"].currencies:
        rate, first_day = EURO_RATES[code]
        last = max(day for day, rates in real_history().items() if code in rates)
        assert 0 < (first_day - last).days < 5
        assert abs(Decimal(real_history()[last][code]) / Decimal(rate) - 1) < Decimal("0.001")
