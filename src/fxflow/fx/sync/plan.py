"""Turns pairs, coverage and today into the windows to fetch."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from fxflow.days import DAY, Window
from fxflow.fx.coverage import Coverage
from fxflow.fx.pairs import Pair
from fxflow.fx.publishers import ECB, Publisher

DEFAULT_START = date(2015, 1, 1)
# A start date on a closed day takes the rate before it.
LEAD_IN = timedelta(days=7)
# After a longer pause, catching up needs a backfill's batching and the ECB's full file.
LONGEST_DELTA_DAYS = 80
# When the ECB is silent for longer, it has suspended the currency, as it did ISK.
LONGEST_GAP_DAYS = 366
# Google's history has lasting holes, and fetching all of it daily invites throttling.
SYNCS_BETWEEN_OLD_GAPS = 7


@dataclass(frozen=True)
class Fetch:
    series: Pair
    window: Window
    known: Coverage | None = None
    #: The window's first day with a stored rate. A reply that starts later was cut off.
    first_stored: date | None = None


@dataclass(frozen=True)
class Windows:
    """Each series is fetched once, in one phase or the other."""

    backfill: list[Fetch]
    delta: list[Fetch]


def windows(
    starts: Mapping[Pair, date],
    coverage: Mapping[Pair, Coverage],
    publisher: Publisher,
    today: date,
    *,
    full_refresh: bool = False,
) -> Windows:
    needed_from: dict[Pair, date] = {}
    for pair, start in starts.items():
        for series in publisher.series(pair):
            needed_from[series] = min(start, needed_from.get(series, start))

    end = today - publisher.delay
    result = Windows([], [])
    for series, start in sorted(needed_from.items()):
        start = min(max(start - LEAD_IN, publisher.first_day), end)
        known = coverage.get(series)
        if known is None or known.is_placeholder or full_refresh or start < known.window.start:
            start = min(start, known.window.start) if known else start
            phase = result.backfill
        else:
            start = max(min(known.window.end, end) - publisher.lookback, known.window.start)
            is_near = (end - known.window.end + LEAD_IN).days < LONGEST_DELTA_DAYS
            phase = result.delta if is_near else result.backfill
            start = min([start, *(gap.start for gap in _worth_asking(known, publisher, end))])
        first_stored = _first_stored(series, known, publisher, start) if known else None
        phase.append(Fetch(series, Window(start, end), known, first_stored))
    return result


def _worth_asking(known: Coverage, publisher: Publisher, end: date) -> list[Window]:
    if publisher is ECB:  # Its whole history is one small file.
        return [gap for gap in known.gaps if gap.days <= LONGEST_GAP_DAYS]
    is_due = not publisher.is_official and known.extensions % SYNCS_BETWEEN_OLD_GAPS == 1
    return [gap for gap in known.gaps if is_due or (end - gap.start).days <= LONGEST_DELTA_DAYS]


def _first_stored(series: Pair, known: Coverage, publisher: Publisher, day: date) -> date | None:
    while known.last_observed and day <= known.last_observed:
        if gap := next((gap for gap in known.gaps if day in gap), None):
            day = gap.end
        elif day in known.window and publisher.is_open(series, day):
            return day
        day += DAY
    return None
