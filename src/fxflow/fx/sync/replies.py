"""What a source said about one series, and the checks that it must pass to be published."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal, localcontext
from typing import Literal, NamedTuple

from fxflow.days import Window
from fxflow.fx.pairs import Pair, Series
from fxflow.fx.publishers import Publisher
from fxflow.fx.sync.plan import Fetch

Observation = tuple[date, Decimal]

PLACES = 18
FURTHEST_AHEAD = timedelta(days=100)
ZERO = Decimal(0)
HIGHEST_RATE = Decimal(10) ** 12


@dataclass(frozen=True)
class Reply:
    #: Names these rows wherever they land.
    block: str
    #: May run past the window on either side.
    observations: Sequence[Observation]
    #: The part of the window that the source accounts for.
    answered: Window | None
    quote: Observation | None = None
    #: False for a copy of unknown age.
    is_fresh: bool = True
    good_through: Mapping[date, date] = field(default_factory=dict)


@dataclass(frozen=True)
class Refusal:
    cause: str
    #: Whether asking again may help.
    is_passing: bool = False
    #: Whether the source has no such series at all.
    is_unknown: bool = False


class Hold(NamedTuple):
    day: date
    rate: Decimal
    event: Literal["held", "confirmed", "corrected", "accepted"]


@dataclass(frozen=True)
class Checked:
    source: str
    series: Pair
    block: str
    asked: Window
    rates: dict[date, Decimal]
    rate_sum: Decimal
    #: The series' whole coverage once this is published.
    covered: Window | None
    quote: Observation | None
    #: Days of `rates` that are not to be published, and earlier holds that have ended.
    holds: Sequence[Hold] = ()
    #: Whether these rates may replace stored ones, and not only fill in missing days.
    may_revise: bool = True
    #: The last good day of each rate that is set for a period.
    good_through: Mapping[date, date] = field(default_factory=dict)
    #: Whether the source has nothing from before `covered`.
    is_from_start: bool = False

    @property
    def key(self) -> Series:
        return Series(self.source, self.series)


def check(publisher: Publisher, fetch: Fetch, reply: Reply, today: date) -> Checked | Refusal:
    rates: dict[date, Decimal] = {}
    start, end = fetch.window.start, fetch.window.end
    if fetch.known:  # Whatever else the reply says about stored days is compared too.
        start = min(start, fetch.known.window.start)
    latest = today + FURTHEST_AHEAD if publisher.is_ahead else today
    if publisher.is_ahead and reply.answered:
        end = max(end, reply.answered.end)
    for day, rate in reply.observations:
        if day > latest:
            return damaged(f"a rate dated {day}, which is in the future")
        if day > end or reply.good_through.get(day, day) < start:
            continue
        if not (rate.is_finite() and ZERO < rate < HIGHEST_RATE):
            return damaged(f"{rate} for {day}, which cannot be a rate")
        if rates.setdefault(day, rate) != rate:
            return damaged(f"two rates for {day}")

    with localcontext(prec=60):
        rate_sum = sum(rates.values(), ZERO)
        if rate_sum != round(rate_sum, PLACES):
            return damaged(f"a rate with more than {PLACES} decimal places")

    covered = reply.answered
    if fetch.known:
        before = fetch.known.window
        joined = covered and before.joined(covered)
        if covered and not joined and covered.start > before.end:
            return damaged(f"nothing between {before.end} and {covered.start}")
        covered = joined or before
    first = min(rates, default=end)
    asked = Window(min(first, fetch.window.start), end)
    may_revise = reply.is_fresh and not _is_older_or_cut_off(fetch, reply, first)
    return Checked(
        publisher.name,
        fetch.series,
        reply.block,
        asked,
        rates,
        rate_sum,
        covered,
        reply.quote,
        may_revise=may_revise,
        good_through=reply.good_through,
        is_from_start=bool(covered and covered.start <= publisher.first_day),
    )


def _is_older_or_cut_off(fetch: Fetch, reply: Reply, first: date) -> bool:
    if not fetch.known:
        return False
    ends_early = not reply.answered or reply.answered.end < fetch.known.window.end
    return ends_early or first > (fetch.first_stored or first)


def damaged(what: str) -> Refusal:
    return Refusal(f"The source gave {what}. None of that reply was stored; sync again later.")
