"""Why a pair has no rate in a range of days, and what will get one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from fxflow import days
from fxflow.days import Window
from fxflow.fx.coverage import Coverage
from fxflow.fx.pairs import Pair
from fxflow.fx.publishers import PUBLISHERS
from fxflow.fx.sync.plan import DEFAULT_START, LEAD_IN

TOO_OLD = "the last observation before it is more than 7 days old."


@dataclass(frozen=True)
class Routes:
    """The ways in which the warehouse prices some pairs."""

    source: str = ""
    coverage: Mapping[Pair, Coverage] = field(default_factory=dict)
    #: For each pair, the series of each route, best first.
    legs: Mapping[Pair, Sequence[Sequence[Pair]]] = field(default_factory=dict)

    def series(self, pair: Pair) -> list[Pair]:
        return list(dict.fromkeys(each for route in self.legs.get(pair, ()) for each in route))

    def reason(self, pair: Pair, window: Window) -> str:
        """That of the best route which a sync would extend, else that of the best route."""
        if not (routes := self.legs.get(pair)):
            return self._not_stored(pair, window)
        lasting = [self._lasting_lack(route, window) for route in routes]
        unfetched = (
            self._unfetched(pair, route, window)
            for route, lack in zip(routes, lasting, strict=True)
            if not lack
        )
        return next(filter(None, unfetched), lasting[0] or TOO_OLD)

    def _not_stored(self, pair: Pair, window: Window) -> str:
        if self.source and not PUBLISHERS[self.source].may_publish(pair):
            return f"it is not stored, and the source, {self.source}, does not publish it."
        if days.EARLIEST < window.start < DEFAULT_START:
            return f"it is not stored. {_from(pair, window.start)}"
        return f"it is not stored. Run `fxflow sync --pairs {pair}`."

    def _lasting_lack(self, route: Sequence[Pair], window: Window) -> str:
        """What the source has been asked for, and does not have."""
        first_day = PUBLISHERS[self.source].first_day
        for series in route:
            known = self.coverage[series]
            was_asked = window.end >= known.window.start + LEAD_IN or window.end < first_day
            if was_asked and known.last_observed is None:
                return f"the source has no {series} rates from {known.window}."
            if was_asked and known.first_observed and window.end < known.first_observed:
                return f"the source's first {series} rate is from {known.first_observed}."
            if known.is_retired and window.start > (known.last_observed or date.max):
                return f"{series} was last published on {known.last_observed}."
        return ""

    def _unfetched(self, pair: Pair, route: Sequence[Pair], window: Window) -> str:
        for series in route:
            known = self.coverage[series]
            if window.start > known.window.end:
                ends = f"not fetched yet; coverage ends on {known.window.end}."
                if window.start > days.today():
                    return f"{ends} That day has not come."
                return f"{ends} Run `fxflow sync --pairs {pair}`."
            if window.end < (first := known.first_observed or known.window.end):
                start = window.start if window.start > days.EARLIEST else window.end
                return f"the first stored {series} rate is from {first}. {_from(pair, start)}"
        return ""


def _from(pair: Pair, start: date) -> str:
    return f"Run `fxflow pairs add {pair} --start-date {start}`, then `fxflow sync --pairs {pair}`."
