"""Coverage: the range that was asked of the source and answered."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from fxflow.days import Window
from fxflow.fx.pairs import Series
from fxflow.fx.publishers import PUBLISHERS

LONGEST_CARRY = timedelta(days=7)
# A shorter silence may be a damaged reply, so those days are asked for again.
RETIRED_AFTER = timedelta(days=30)


def is_retired(last_observed: date | None, answered_through: date) -> bool:
    return last_observed is None or answered_through - last_observed > RETIRED_AFTER


@dataclass(frozen=True)
class Coverage:
    window: Window
    first_observed: date | None = None
    last_observed: date | None = None
    #: Runs of days, up to the last observation, on which a rate was due and none is stored.
    gaps: Sequence[Window] = ()
    #: How many syncs have made or extended it.
    extensions: int = 0
    #: Whether some day between two observations is too far from the first to take its rate.
    has_holes: bool = False

    @property
    def is_placeholder(self) -> bool:
        """A series whose first fetch failed, stored so that no later source answers for it."""
        return self.window.days == 1 and self.last_observed is None

    @property
    def is_retired(self) -> bool:
        return is_retired(self.last_observed, self.window.end)


def shared_window(series: Iterable[Series], coverage: Mapping[Series, Coverage]) -> Window | None:
    """The days that all of these series cover."""
    shared: Window | None = Window(date.min, date.max)
    for each in series:
        if shared is None or each not in coverage:
            return None
        shared = shared.overlap(coverage[each].window)
    return shared


def retirement(series: Iterable[Series], coverage: Mapping[Series, Coverage]) -> str:
    """Says which of these series are no longer published, if any."""
    return "; ".join(
        f"{PUBLISHERS[each.source].currency_of(each.pair)} is retired: "
        + (f"last rate {known.last_observed}" if known.last_observed else "no rates in this range")
        for each in series
        if (known := coverage.get(each)) and known.is_retired and each.source in PUBLISHERS
    )
