"""Ways to cover windows with few requests, and with requests that a server will answer whole."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from functools import partial

from fxflow import days
from fxflow.days import DAY, Window
from fxflow.fx.publishers import Publisher
from fxflow.fx.sources.official.table import Row
from fxflow.fx.sources.site import RefusedError
from fxflow.fx.sync.replies import Refusal

Ask = Callable[[Window], list[Row]]

#: No server is taken to refuse or shorten a range of this many days for its length.
SHORT = 31
YEAR = 366


def span(wanted: Mapping[str, Window]) -> Window:
    windows = wanted.values()
    return Window(min(each.start for each in windows), max(each.end for each in windows))


def pieces(window: Window, longest: int) -> Iterator[Window]:
    for offset in range(0, window.days, longest):
        start = window.start + offset * DAY
        yield Window(start, min(start + (longest - 1) * DAY, window.end))


def month_of(day: date) -> Window:
    first = day.replace(day=1)
    return Window(first, (first + 31 * DAY).replace(day=1) - DAY)


def months(window: Window) -> Iterator[Window]:
    """Those that the window touches and the next, whose rates may be out already."""
    month = month_of(window.start)
    yield month
    while month.start <= window.end:
        month = month_of(month.end + DAY)
        yield month


def may_be_unpublished(month: Window) -> bool:
    """A month that has ended must be there, so its absence is an outage and no answer."""
    return month.end >= days.today()


def cheapest_split(
    wanted: Mapping[str, Window], latest: date, tables_from: Callable[[date], int]
) -> tuple[dict[str, Window], date]:
    """Windows to ask for by currency, and the day from which tables of all currencies are cheaper.

    `tables_from` counts the requests for tables, which start on `latest` at the latest.
    """
    starts = [window.start for window in wanted.values()]

    def requests(day: date) -> int:
        return tables_from(day) + sum(start < day for start in starts)

    split = min(sorted({min(start, latest) for start in (*starts, latest)}), key=requests)
    before = Window(date.min, split - DAY)
    return {code: part for code, each in wanted.items() if (part := each.overlap(before))}, split


@dataclass
class Ranges:
    """Asks again in parts for a range that is refused or shortened, and learns how long to ask."""

    publisher: Publisher
    longest_allowed: int | None = None
    longest_whole: int = SHORT

    def by_currency(
        self, ask: Callable[[str, Window], list[Row]], wanted: Mapping[str, Window]
    ) -> Iterator[Row]:
        for currency, window in wanted.items():
            try:
                yield from self.rows(partial(ask, currency), window)
            except RefusedError as error:
                yield Row(currency, window.start, Refusal(str(error)))

    def rows(self, ask: Ask, window: Window) -> list[Row]:
        if self.longest_allowed and window.days > self.longest_allowed:
            parts = pieces(window, self.longest_allowed)
            return [row for part in parts for row in self.rows(ask, part)]
        if window.days <= SHORT:
            return ask(window)
        try:
            rows = ask(window)
        except RefusedError:
            if not self.longest_allowed:
                ask(_last(SHORT, window))  # If this is refused too, length is not the reason.
            self.longest_allowed = max(SHORT, (window.days + 1) // 2)
            return self.rows(ask, window)
        return rows + self._left_out(ask, window, [row.day for row in rows if row.day in window])

    def _left_out(self, ask: Ask, window: Window, given: list[date]) -> list[Row]:
        may_be_too_long = window.days > self.longest_whole
        if not given:
            if not may_be_too_long or window.days <= YEAR:
                return []
            last_year = _last(YEAR, window)
            rows = self.rows(ask, last_year)
            return rows and rows + self.rows(ask, Window(window.start, last_year.start - DAY))
        ends = [Window(max(given) + DAY, window.end)]
        if may_be_too_long:  # Otherwise a late start is the currency's own.
            ends.append(Window(window.start, min(given) - DAY))
        if not (missing := list(filter(self._owes_a_rate, ends))):
            self.longest_whole = max(self.longest_whole, window.days)
        return [row for part in missing for row in self.rows(ask, part)]

    def _owes_a_rate(self, window: Window) -> bool:
        series, today = self.publisher.series_of("USD"), days.today()
        return any(day < today and self.publisher.is_open(series, day) for day in window)


def _last(count: int, window: Window) -> Window:
    return Window(window.end - (count - 1) * DAY, window.end)
