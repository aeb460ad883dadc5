from datetime import date
from decimal import Decimal

import pytest

from fxflow.days import Window
from fxflow.fx.pairs import Pair
from fxflow.fx.sources import source_for
from fxflow.fx.sources.protocol import Claim, SheetSource
from fxflow.fx.sync.plan import Fetch
from fxflow.fx.sync.replies import Refusal, check
from fxflow.settings import Settings

EURUSD, EURINR, EURAED = (Pair("EUR", code) for code in ("USD", "INR", "AED"))
FEBRUARY = Window(date(2024, 2, 1), date(2024, 2, 29))


@pytest.fixture(params=["ecb", "ecb offline", "googlefinance"])
def source(request):
    request.getfixturevalue("google" if request.param == "googlefinance" else "ecb")
    source = source_for(
        Settings(), request.param.split()[0], offline=request.param == "ecb offline"
    )
    if isinstance(source, SheetSource):
        source.ensure_sheet(Claim("owner", None), [EURUSD, EURINR, EURAED], recreate=False)
    return source


def answers(source, *series):
    fetches = {each: Fetch(each, FEBRUARY) for each in series}
    (wave,) = source.waves(list(fetches.values()))
    return {
        each: reply
        if isinstance(reply, Refusal)
        else check(source.publisher, fetches[each], reply, date.max)
        for each, reply in source.snapshot(wave, is_delta=False).read(series).items()
    }


def test_rates_keep_their_days_and_digits(source, market):
    for series, checked in answers(source, EURUSD, EURINR).items():
        weekdays = {day: rate for day, rate in checked.rates.items() if day.weekday() < 5}
        assert weekdays == {
            day: Decimal(rates[series.quote])
            for day, rates in market.days.items()
            if day in FEBRUARY
        }
        assert checked.covered == FEBRUARY


def test_an_unknown_series_is_refused_by_name_and_alone(source):
    found = answers(source, EURAED, EURUSD)
    assert "AED" in found[EURAED].cause
    assert found[EURUSD].rates


def test_nothing_to_fetch_needs_no_wave(source):
    assert source.waves([]) == []
