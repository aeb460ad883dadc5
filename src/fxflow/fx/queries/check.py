"""Looks for what a finance team should know before it relies on the stored rates."""

import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from fxflow import days
from fxflow.days import DAY, Window
from fxflow.errors import NoRateError, StateError
from fxflow.fx.coverage import Coverage
from fxflow.fx.pairs import Pair, Series
from fxflow.fx.publishers import GOOGLEFINANCE, PUBLISHERS
from fxflow.fx.queries.fixings import DatedRates, fixings_for, rates_in
from fxflow.fx.queries.status import standings
from fxflow.fx.sql import sql
from fxflow.fx.store import warehouse_for
from fxflow.fx.store.inventory import Inventory, routes_of
from fxflow.fx.store.protocol import Reader
from fxflow.listing import summary
from fxflow.settings import Settings

log = logging.getLogger(__name__)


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
        coverage = stored.coverage_with_gaps()
        if not coverage:
            raise NoRateError(f"There are no rates in {warehouse.location} yet. Run `fxflow sync`.")
        if not standing:
            raise StateError("No pair is tracked, so nothing was checked. Name some with --pairs.")
        routes = routes_of(reader, standing)
        series = {each for pair in standing for each in routes.series(pair)}
        held = {
            (each, hold.day): hold.rate
            for each, holds in stored.holds().items()
            for hold in holds
            if hold.event == "held" and each in series and hold.day in window
        }
        for each in series & coverage.keys():
            found += _gaps(each, coverage[each], window, held)

        about = {"first": window.start, "last": window.end}
        priced = priced_runs(reader, standing, window)
        unofficial = ",".join(str(s.pair) for s in series if s.source == GOOGLEFINANCE.name)
        observed = (
            rates_in(reader, sql("observed"), **about, source=GOOGLEFINANCE.name, pairs=unofficial)
            if tolerance is not None and unofficial
            else {}
        )

    # The default sync tracks currencies that ended long ago, which must not fail every check.
    ended = [p for p in standing if standing[p].status == "retired" and not (pairs or priced[p])]
    if ended and (first or last):
        log.warning("Left out as retired: %s. Name one with --pairs to check it.", summary(ended))
    for pair in standing.keys() - ended:
        for lack in unpriced(priced[pair], first, last):
            detail = f"no rate: {routes.reason(pair, lack)}"
            found.append(Finding(str(pair), "unpriced", lack.start, lack.end, detail))
    for ((_, pair), day), rate in held.items():
        detail = f"{rate.normalize():f}; publish it with `fxflow accept {pair} --date {day}`"
        found.append(Finding(str(pair), "held", day, day, detail))
    if observed and tolerance is not None:
        found += _differences(observed, fixings_for(settings, observed, offline), tolerance)
    return sorted(found, key=lambda each: (each.pair, each.finding, each.first_day or date.min))


def priced_runs(reader: Reader, pairs: Iterable[Pair], window: Window) -> dict[Pair, list[Window]]:
    priced: dict[Pair, list[Window]] = {pair: [] for pair in pairs}
    listed = ",".join(map(str, priced))
    for row in reader.rows(sql("priced_runs"), first=window.start, last=window.end, pairs=listed):
        priced[Pair.named(row["pair"])].append(Window(row["first_day"], row["last_day"]))
    return priced


def unpriced(priced: Sequence[Window], first: date | None, last: date | None) -> Iterator[Window]:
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
    series: Series,
    known: Coverage,
    window: Window,
    held: Collection[tuple[Series, date]],
) -> Iterator[Finding]:
    for gap in known.gaps:
        due = PUBLISHERS[series.source].open_days(series.pair, gap)
        missing = [day for day in due if day in window and (series, day) not in held]
        if missing and gap.start > (known.first_observed or date.max):
            detail = f"trading days with no {series.source} rate: {len(missing):,}"
            yield Finding(str(series.pair), "gap", missing[0], missing[-1], detail)


def _differences(
    observed: DatedRates, fixings: DatedRates, tolerance: Decimal
) -> Iterator[Finding]:
    for (pair, day), rate in observed.items():
        if (fixing := fixings.get((pair, day))) and abs(apart := rate / fixing - 1) > tolerance:
            side = "above" if apart > 0 else "below"
            detail = f"{rate.normalize():f} is {abs(apart):.1%} {side} the ECB"
            yield Finding(str(pair), "differs", day, day, detail)
