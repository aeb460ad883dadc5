"""Looks for what a finance team should know before it relies on the stored rates."""

import logging
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from fxflow import days
from fxflow.days import DAY, Window
from fxflow.errors import NoRateError, StateError
from fxflow.fx.coverage import Coverage
from fxflow.fx.pairs import Pair
from fxflow.fx.publishers import ECB, PUBLISHERS, Publisher
from fxflow.fx.queries.fixings import Rates, fixings_for, rates_in
from fxflow.fx.queries.status import standings
from fxflow.fx.store import warehouse_for
from fxflow.fx.store.inventory import Inventory, routes_of
from fxflow.listing import summary
from fxflow.settings import Settings

log = logging.getLogger(__name__)

# Runs of days that have a rate: each begins where the day before has none.
PRICED = """
SELECT pair, date AS first_day, COALESCE(LEAD(previous) OVER by_date, latest) AS last_day
FROM (
  SELECT
    CONCAT(currency_from, currency_to) AS pair,
    date,
    LAG(date) OVER (PARTITION BY currency_from, currency_to ORDER BY date) AS previous,
    MAX(date) OVER (PARTITION BY currency_from, currency_to) AS latest
  FROM {commons}.currency_exchange_daily
  WHERE STRPOS(@pairs, CONCAT(currency_from, currency_to)) > 0
    AND date BETWEEN @first AND @last AND NOT is_provisional
) AS priced
WHERE previous IS NULL OR date > previous + 1
WINDOW by_date AS (PARTITION BY pair ORDER BY date)
ORDER BY first_day"""

OBSERVED = """
SELECT date, currency_from, currency_to, rate
FROM {commons}.currency_exchange_history
WHERE date BETWEEN @first AND @last AND STRPOS(@pairs, CONCAT(currency_from, currency_to)) > 0"""


@dataclass(frozen=True)
class Finding:
    pair: str
    #: failed, stale, unpriced, gap, held or differs.
    finding: str
    first_day: date | None
    last_day: date | None
    detail: str


def findings(
    settings: Settings,
    pairs: Sequence[Pair] = (),
    first: date | None = None,
    last: date | None = None,
    *,
    tolerance: Decimal | None = None,
    offline: bool = False,
) -> list[Finding]:
    """About `pairs`, or all that are tracked. With no tolerance, the ECB is not consulted."""
    window = Window(first or days.EARLIEST, last or days.today())
    standing = {Pair.named(each.pair): each for each in standings(settings, pairs)}
    found = [
        Finding(
            each.pair,
            "failed" if each.status == "failed" else "stale",
            None,
            each.covered_through,
            each.note,
        )
        for each in standing.values()
        if each.status in ("failed", "stale", "pending")
        # How a pair fares today does not matter to a past range that it covers.
        and (window.end >= days.today() or window.end > (each.covered_through or date.min))
    ]

    warehouse = warehouse_for(settings)
    with warehouse.reading() as reader:
        stored = Inventory(warehouse, reader)
        if not (source := stored.source()):
            raise NoRateError(f"There are no rates in {warehouse.location} yet. Run `fxflow sync`.")
        if not standing:
            raise StateError("No pair is tracked, so nothing was checked. Name some with --pairs.")
        publisher, routes = PUBLISHERS[source], routes_of(reader, standing)
        series = {each for pair in standing for each in routes.series(pair)}
        held = {
            (pair, hold.day): hold.rate
            for pair, holds in stored.holds().items()
            for hold in holds
            if hold.event == "held" and pair in series and hold.day in window
        }
        coverage = stored.coverage_with_gaps(publisher)
        for each in series & coverage.keys():
            found += _gaps(each, coverage[each], publisher, window, held)

        about = {"first": window.start, "last": window.end}
        priced = defaultdict(list)
        for row in reader.rows(PRICED, **about, pairs=",".join(map(str, standing))):
            priced[Pair.named(row["pair"])].append(Window(row["first_day"], row["last_day"]))
        observed = (
            rates_in(reader, OBSERVED, **about, pairs=",".join(map(str, series)))
            if tolerance is not None and publisher is not ECB
            else {}
        )

    # The default sync tracks currencies that ended long ago, which must not fail every check.
    ended = [p for p in standing if standing[p].status == "retired" and not (pairs or priced[p])]
    if ended and (first or last):
        log.warning("Left out as retired: %s. Name one with --pairs to check it.", summary(ended))
    for pair in standing.keys() - ended:
        for lack in _unpriced(priced[pair], first, last):
            detail = f"no rate: {routes.reason(pair, lack)}"
            found.append(Finding(str(pair), "unpriced", lack.start, lack.end, detail))
    for (pair, day), rate in held.items():
        detail = f"{rate.normalize():f}; publish it with `fxflow accept {pair} --date {day}`"
        found.append(Finding(str(pair), "held", day, day, detail))
    if observed and tolerance is not None:
        found += _differences(observed, fixings_for(settings, observed, offline), tolerance)
    return sorted(found, key=lambda each: (each.pair, each.finding, each.first_day or date.min))


def _unpriced(priced: Sequence[Window], first: date | None, last: date | None) -> Iterator[Window]:
    """An end that was not asked for is wherever the pair's rates begin or stop."""
    if not priced:
        if start := first or last:
            yield Window(start, last or days.today())
        return
    day = first or priced[0].start
    for run in priced:
        if day < run.start:
            yield Window(day, run.start - DAY)
        day = run.end + DAY
    if last and day <= last:
        yield Window(day, last)


def _gaps(
    series: Pair,
    known: Coverage,
    publisher: Publisher,
    window: Window,
    held: Collection[tuple[Pair, date]],
) -> Iterator[Finding]:
    for gap in known.gaps:
        due = publisher.open_days(series, gap)
        missing = [day for day in due if day in window and (series, day) not in held]
        if missing and gap.start > (known.first_observed or date.max):
            detail = f"trading days with no rate: {len(missing):,}"
            yield Finding(str(series), "gap", missing[0], missing[-1], detail)


def _differences(observed: Rates, fixings: Rates, tolerance: Decimal) -> Iterator[Finding]:
    for (pair, day), rate in observed.items():
        if (fixing := fixings.get((pair, day))) and abs(apart := rate / fixing - 1) > tolerance:
            side = "above" if apart > 0 else "below"
            detail = f"{rate.normalize():f} is {abs(apart):.1%} {side} the ECB"
            yield Finding(str(pair), "differs", day, day, detail)
