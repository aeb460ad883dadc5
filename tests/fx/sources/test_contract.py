"""What every official source does alike."""

import time
from datetime import date, timedelta
from decimal import Decimal

import pytest

from fxflow.days import DAY, Window
from fxflow.errors import SourceError
from fxflow.fx.coverage import Coverage
from fxflow.fx.publishers import PUBLISHERS
from fxflow.fx.sources.official import official_source
from fxflow.fx.sync.plan import Fetch
from fxflow.fx.sync.replies import Refusal
from fxflow.settings import Settings
from tests.fx.sources.reading import FEBRUARY, read
from tests.standins.http import Response
from tests.standins.publishers import NAMES, SITES

AHEAD = [name for name in NAMES if PUBLISHERS[name].is_ahead]
DAILY = [name for name in NAMES if name not in AHEAD]
RANGED = ["bdi", "boc", "norges", "ptax"]


def only(names):
    return pytest.mark.parametrize("site", names, indirect=True)


@pytest.fixture(params=NAMES)
def site(request, market, use):
    with SITES[NAMES.index(request.param)](market) as site:
        use({f"FXFLOW_{site.name.upper()}_URL": site.url})
        yield site


def last_day(site):
    return max(site.published("JPY", date(2023, 12, 1), date.max))


def test_every_current_currency_comes_with_its_days_and_digits(site, market):
    start = date(2023, 12, 31) if site.name == "treasury" else date(2024, 2, 1)
    replies = read(site.name, start=start)
    assert replies.keys() == site.publisher.current - {site.publisher.base}
    for code, reply in replies.items():
        assert dict(reply.observations) == site.published(code, start, market.today) != {}
        assert reply.block == f"{site.name} {site.publisher.series_of(code)}"
        assert reply.answered.start == start
        assert reply.answered.end >= market.today


def test_a_series_is_named_for_the_direction_of_its_rates(site, market):
    series = site.publisher.series_of("JPY")
    day, rate = read(site.name, "JPY")["JPY"].observations[-1]
    ecb = market.days[max(each for each in market.days if each <= day)] | {"EUR": "1"}
    assert abs(rate / (Decimal(ecb[series.quote]) / Decimal(ecb[series.base])) - 1) < 0.00001


def test_nothing_is_asked_before_a_read(site, market):
    source = official_source(site.name, Settings())
    fetches = [Fetch(each, Window(FEBRUARY, market.today)) for each in source.default_pairs()]
    source.snapshot(fetches, is_delta=True)
    assert (source.waves(fetches), source.waves([]), site.requests) == ([fetches], [], [])


def test_an_unknown_currency_is_refused_by_name_and_costs_no_request(site):
    (refusal,) = read(site.name, "BTC").values()
    assert refusal.is_unknown
    assert "BTC" in refusal.cause
    assert not site.requests


@pytest.mark.parametrize("currencies", [["JPY"], []])
def test_a_currency_with_no_rates_in_the_window_is_answered_for(site, market, currencies):
    site.last_days["JPY"] = date(2023, 6, 1)
    reply = read(site.name, *currencies)["JPY"]
    assert not reply.observations
    assert reply.answered.overlap(Window(date.min, market.today)) == Window(FEBRUARY, market.today)


def test_a_window_may_begin_before_the_source_does(site, market):
    first = site.publisher.first_day
    market.today = first + 20 * DAY
    reply = read(site.name, "JPY", start=first - 40 * DAY)["JPY"]
    assert dict(reply.observations) == site.published("JPY", first, market.today) != {}
    assert reply.answered.start == first - 40 * DAY


def test_a_rate_that_is_no_number_refuses_only_its_series(site):
    site.edits["JPY", last_day(site)] = "1.2.3x"
    replies = read(site.name, "JPY", "CHF")
    assert "cannot be a rate" in replies["JPY"].cause
    assert not replies["JPY"].is_unknown
    assert replies["CHF"].observations


@only([name for name in NAMES if name != "boc"])  # Its rates are keyed by series.
def test_repeated_rows_must_agree(site):
    day = last_day(site)
    site.edits |= {("JPY", day): ["1.5", "1.6"], ("CHF", day): ["1.5", "1.50"]}
    replies = read(site.name, "JPY", "CHF")
    assert f"two rates for JPY on {day}" in replies["JPY"].cause
    assert replies["CHF"].observations[-1] == (day, Decimal("1.5"))


@pytest.mark.parametrize("text", [None, "0.0"])
def test_a_missing_rate_loses_only_its_day(site, market, text):
    start = date(2023, 9, 1)
    rates = site.published("JPY", start, market.today)
    site.edits["JPY", sorted(rates)[-2]] = text
    found = dict(read(site.name, "JPY", start=start)["JPY"].observations)
    assert rates.keys() - found.keys() == {sorted(rates)[-2]}


def test_passing_faults_are_retried(site):
    expected = read(site.name, "JPY")
    site.faults.extend([503, "cut", "drop"])
    assert read(site.name, "JPY") == expected


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (500, "HTTP 500"),
        (403, "HTTP 403"),
        (404, "HTTP 404"),
        (Response(b"<!DOCTYPE html><html>Down for maintenance</html>"), "an HTML page"),
        (Response(b'{"message": "moved"}'), "damaged"),
    ],
)
def test_an_outage_is_an_error_and_never_an_empty_answer(site, fault, cause):
    site.faults.extend([fault] * 4)
    with pytest.raises(SourceError, match=f"{site.publisher.title}.*{cause}"):
        read(site.name, "JPY")


def test_a_daily_sync_takes_few_requests(site, market):
    for market.today in (date(2024, 3, 4), date(2024, 4, 2)):
        site.requests.clear()
        replies = read(site.name, start=market.today - 3 * DAY - site.publisher.lookback)
        assert not [reply for reply in replies.values() if isinstance(reply, Refusal)]
        assert len(site.requests) <= 12
    assert {request.headers["User-Agent"][:7] for request in site.requests} == {"fxflow/"}


@only(["ptax"])
def test_requests_are_paced(site, use, monkeypatch):
    use({"FXFLOW_REQUEST_PAUSE": "100"})
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    read(site.name, "JPY", "CHF", "USD")
    assert [pause > 50 for pause in pauses] == [False, True, True]


@only(["boc"])
def test_a_login_and_a_key_in_the_address_are_sent_and_never_shown(site, use):
    use({"FXFLOW_BOC_URL": site.url.replace("://", "://me:hunter2@") + "?key=hunter2"})
    site.faults.append(403)
    with pytest.raises(SourceError) as error:
        read(site.name, "JPY")
    assert "hunter2" not in str(error.value)
    assert site.requests[0].query["key"] == ["hunter2"]
    assert site.requests[0].headers["Authorization"] == "Basic bWU6aHVudGVyMg=="


@only(DAILY)
@pytest.mark.parametrize(
    ("today", "out_through", "answered"),
    [(15, 14, 14), (15, 12, 12), (17, 15, 17), (18, 15, 17)],  # The 15th is a Friday.
)
def test_a_day_still_to_be_published_is_not_claimed(site, market, today, out_through, answered):
    market.today, site.out_through = date(2024, 3, today), date(2024, 3, out_through)
    site.last_days["CHF"] = date(2023, 1, 1)
    for currencies in (["JPY", "CHF"], ["CHF"]):
        ends = {reply.answered.end for reply in read(site.name, *currencies).values()}
        assert ends == {date(2024, 3, answered)}


@only(DAILY)
def test_a_currency_that_has_just_gone_quiet_is_not_claimed(site):
    site.last_days["JPY"] = last = date(2024, 3, 5)
    assert read(site.name, "JPY", "CHF")["JPY"].answered.end == last
    known = Coverage(Window(FEBRUARY, last), FEBRUARY, last)
    assert not read(site.name, "JPY", "CHF", start=last + DAY, known=known)["JPY"].answered


@only(DAILY)
def test_a_silent_source_answers_for_nothing(site):
    site.out_through = date(2024, 1, 10)
    assert not read(site.name, "JPY")["JPY"].answered


@only(AHEAD)
def test_a_rate_for_a_period_says_how_long_it_is_good(site, market):
    periods = {
        "monthly": {date(2024, 2, 1): date(2024, 2, 29), date(2024, 3, 1): date(2024, 3, 31)},
        "quarterly": {date(2023, 12, 31): date(2024, 3, 30)},
    }[site.publisher.frequency]
    reply = read(site.name, "JPY")["JPY"]
    assert reply.good_through == periods
    assert [day for day, _ in reply.observations] == list(periods)
    assert reply.answered == Window(FEBRUARY, max(periods.values()))

    site.out_through, market.today = market.today, date(2024, 4, 2)
    assert read(site.name, "JPY")["JPY"] == reply


@only(["inforeuro", "hmrc"])
def test_next_month_is_taken_once_it_is_out(site):
    site.out_through = date(2024, 4, 1)
    reply = read(site.name, "JPY")["JPY"]
    assert reply.observations[-1][0] == date(2024, 4, 1)
    assert reply.answered.end == reply.good_through[date(2024, 4, 1)] == date(2024, 4, 30)


@only(["inforeuro", "hmrc"])
def test_a_past_month_that_is_missing_is_an_outage(site):
    site.out_through = date(2024, 1, 1)
    with pytest.raises(SourceError):
        read(site.name)


@only(RANGED)
@pytest.mark.parametrize("keeps", [None, "first", "last"])
def test_a_refused_or_shortened_range_is_asked_for_in_parts(site, market, keeps):
    site.longest_range, site.keeps = 400, keeps
    site.first_days["CHF"] = date(2022, 6, 1)
    start = market.today - timedelta(1500)
    for code, reply in read(site.name, "CHF", "JPY", start=start).items():
        assert dict(reply.observations) == site.published(code, start, market.today)
        assert reply.answered == Window(start, market.today)
    assert len(site.requests) <= 16


@only(["bdi", "ptax"])
def test_a_currency_that_is_refused_at_any_length_fails_alone_and_soon(site):
    site.faults.extend([400, 400])
    replies = read(site.name, "CHF", "JPY", start=date(2022, 1, 1))
    assert "HTTP 400" in replies["CHF"].cause
    assert replies["JPY"].observations
    assert len(site.requests) == 3


@only(["bdi", "inforeuro"])
def test_every_currency_since_1999_takes_at_most_200_requests(site, market):
    # How many requests it takes depends on where each history starts and ends, not on its middle.
    days = site.days
    site.days = lambda *window: (found := days(*window))[:9] + found[9:][-9:]
    site.first_days |= dict.fromkeys(site.currencies[::4], date(2024, 3, 8))
    replies = read(site.name, start=date(1999, 1, 1))
    assert len(replies) >= 150
    assert {reply.answered.start for reply in replies.values()} == {date(1999, 1, 1)}
    assert len(site.requests) <= 200
