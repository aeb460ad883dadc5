"""Reads the published views for one pair, and says why when there is no rate."""

import datetime
from collections.abc import Callable, Sized
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, TypeVar

from fxflow import days
from fxflow.days import Window
from fxflow.errors import MissingObjectError, NoRateError
from fxflow.fx.pairs import Pair
from fxflow.fx.store import replay
from fxflow.fx.store.protocol import Reader, Warehouse

if TYPE_CHECKING:
    import pyarrow as pa

T = TypeVar("T", bound=Sized)

OF_PAIR = "currency_from = @base AND currency_to = @quote"

DAILY = f"""
SELECT date, rate, rate_date, source, route, is_provisional
FROM {{commons}}.currency_exchange_daily
WHERE {OF_PAIR} AND date BETWEEN @first AND @last
ORDER BY date"""

PERIODS = f"""
SELECT period, average, closing, observations, complete, period_start, period_end, closing_date
FROM {{commons}}.currency_exchange_fiscal_periods
WHERE {OF_PAIR} AND period_type = @length AND year_starts = @year_starts
  AND period_end >= @first AND period_start <= @last
ORDER BY period_start"""

# Of every stored series that prices the pair. A first value is listed only if it was replaced.
REVISIONS = f"""
WITH routes AS (SELECT * FROM {{commons}}.currency_exchange_routes WHERE {OF_PAIR}),
series AS (
  SELECT first_from AS currency_from, first_to AS currency_to FROM routes
  UNION DISTINCT SELECT second_from, second_to FROM routes
),
events AS (
  SELECT date, currency_from, currency_to, rate, previous_rate, loaded_at, 2 AS step,
    IF(revision = 1, 'published', 'revised') AS event
  FROM {{commons}}.currency_exchange_revisions
  WHERE revision > 1 OR NOT is_current
  UNION ALL
  SELECT date, currency_from, currency_to, rate, NULL, loaded_at, 1, event
  FROM {{landing}}.hold_log
)
SELECT date, CONCAT(currency_from, currency_to) AS series, event, rate, previous_rate, loaded_at
FROM events
JOIN series USING (currency_from, currency_to)
WHERE date BETWEEN @first AND @last AND loaded_at <= @known_at
ORDER BY date, currency_from, currency_to, loaded_at, step"""


@dataclass(frozen=True)
class Rate:
    date: datetime.date
    rate: Decimal
    rate_date: datetime.date
    source: str | None
    route: str
    is_provisional: bool = False

    @classmethod
    def to_itself(cls, day: datetime.date) -> "Rate":
        """A currency is worth 1 of itself on any day, whatever is stored."""
        return cls(day, Decimal(1), day, None, "same currency")


@dataclass(frozen=True)
class Lookup:
    warehouse: Warehouse
    pair: Pair
    known_at: datetime.datetime | None = None

    def rate(self, day: datetime.date | None = None) -> Rate:
        """The rate for a day, or the latest known."""
        window = Window(day or days.EARLIEST, day or days.today())
        if self.pair.base == self.pair.quote:
            return Rate.to_itself(window.end)
        latest = f"{DAILY} DESC LIMIT 1"
        return Rate(**self._found(window, lambda r: r.rows(latest, **self._about(window)))[0])

    def rates(self, window: Window) -> "pa.Table":
        return self._found(window, lambda reader: reader.arrow(DAILY, **self._about(window)))

    def periods(self, window: Window, length: str, year_starts: int) -> "pa.Table":
        about = self._about(window) | {"length": length, "year_starts": year_starts}
        return self._found(window, lambda reader: reader.arrow(PERIODS, **about))

    def revisions(self, window: Window) -> "pa.Table":
        known_at = self.known_at or datetime.datetime(9000, 1, 1, tzinfo=datetime.UTC)
        with suppress(MissingObjectError), self.warehouse.reading() as reader:
            return reader.arrow(REVISIONS, **self._about(window), known_at=known_at)
        raise NoRateError(self.why_no_rate(window))

    def why_no_rate(self, window: Window) -> str:
        from fxflow.fx.store.inventory import routes_of

        with self.warehouse.reading() as reader:
            routes = routes_of(reader, [self.pair])
        if not routes.coverage:
            return f"There are no rates in {self.warehouse.location} yet. Run `fxflow sync`."
        when = f" on {window.start}" if window.days == 1 else ""
        if self.known_at:
            return f"No {self.pair} rate{when} was known at {self.known_at:%Y-%m-%d %H:%M:%S %Z}."
        return f"No {self.pair} rate{when}: {routes.reason(self.pair, window)}"

    def _about(self, window: Window) -> dict[str, object]:
        return {**self.pair._asdict(), "first": window.start, "last": window.end}

    def _found(self, window: Window, read: Callable[[Reader], T]) -> T:
        with (
            suppress(MissingObjectError),
            replay.reading(self.warehouse, self.known_at, self.pair) as reader,
        ):
            if len(found := read(reader)):
                return found
        raise NoRateError(self.why_no_rate(window))
