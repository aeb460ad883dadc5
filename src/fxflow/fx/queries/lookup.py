"""Reads the published views for one pair, and says why when there is no rate."""

import datetime
from collections.abc import Callable, Sized
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import TYPE_CHECKING, TypeVar

from fxflow import days
from fxflow.days import Window
from fxflow.errors import MissingObjectError, NoRateError
from fxflow.fx.pairs import Pair
from fxflow.fx.sql import sql
from fxflow.fx.store import replay
from fxflow.fx.store.protocol import Reader, Warehouse
from fxflow.fx.store.replay import Viewpoint

if TYPE_CHECKING:
    import pyarrow as pa

T = TypeVar("T", bound=Sized)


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
    viewpoint: Viewpoint = field(default_factory=Viewpoint)

    def rate(self, day: datetime.date | None = None) -> Rate:
        """The rate for a day, or the latest known."""
        window = Window(day or days.EARLIEST, day or days.today())
        if self.pair.base == self.pair.quote:
            return Rate.to_itself(window.end)
        latest = f"{sql('daily')} DESC LIMIT 1"
        return Rate(**self._found(window, lambda r: r.rows(latest, **self._about(window)))[0])

    def rates(self, window: Window) -> "pa.Table":
        return self._found(window, lambda reader: reader.arrow(sql("daily"), **self._about(window)))

    def periods(self, window: Window, length: str, year_starts: int) -> "pa.Table":
        about = self._about(window) | {"length": length, "year_starts": year_starts}
        return self._found(window, lambda reader: reader.arrow(sql("periods"), **about))

    def revisions(self, window: Window) -> "pa.Table":
        about = self._about(window) | {"sources": ",".join(self.viewpoint.sources)}
        about["known_at"] = self.viewpoint.known_at or replay.ALL_TIME
        with suppress(MissingObjectError), self.warehouse.reading() as reader:
            return reader.arrow(sql("revisions"), **about)
        raise NoRateError(self.why_no_rate(window))

    def why_no_rate(self, window: Window) -> str:
        from fxflow.fx.store.inventory import routes_of

        with self.warehouse.reading() as reader:
            routes = routes_of(reader, [self.pair])
        if not routes.coverage:
            return f"There are no rates in {self.warehouse.location} yet. Run `fxflow sync`."
        when = f" on {window.start}" if window.days == 1 else ""
        if known_at := self.viewpoint.known_at:
            return f"No {self.pair} rate{when} was known at {known_at:%Y-%m-%d %H:%M:%S %Z}."
        routes = replace(routes, asked=self.viewpoint.sources)
        return f"No {self.pair} rate{when}: {routes.reason(self.pair, window)}"

    def _about(self, window: Window) -> dict[str, object]:
        return {**self.pair._asdict(), "first": window.start, "last": window.end}

    def _found(self, window: Window, read: Callable[[Reader], T]) -> T:
        last = (
            min(window.end, replay.ALL_TIME.date()) + 366 * days.DAY
        )  # Its period ends within that.
        with (
            suppress(MissingObjectError),
            replay.reading(self.warehouse, self.viewpoint, self.pair, last) as reader,
        ):
            if len(found := read(reader)):
                return found
        raise NoRateError(self.why_no_rate(window))
