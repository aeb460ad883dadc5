"""Which rate a row takes: its day's, or its period's average or closing."""

from dataclasses import dataclass
from datetime import date
from typing import Literal, get_args

from fxflow.days import DAY, Window
from fxflow.errors import InputError
from fxflow.fx.store.replay import Viewpoint

Kind = Literal["spot", "average", "closing"]
Length = Literal["month", "quarter", "year"]
MONTHS = {"month": 1, "quarter": 3, "year": 12}


@dataclass(frozen=True)
class Basis:
    target: str
    kind: Kind
    length: Length
    year_starts: int
    viewpoint: Viewpoint

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise InputError(f"{self.kind!r} is not a kind of rate. Use spot, average or closing.")
        if self.length not in MONTHS:
            raise InputError(f"{self.length!r} is not a period. Use month, quarter or year.")
        if self.year_starts not in range(1, 13):
            raise InputError(f"A year cannot start in month {self.year_starts}. Use 1 to 12.")
        if self.kind == "spot" and (self.length, self.year_starts) != ("month", 1):
            raise InputError("A spot rate has no period. Add --rate average or --rate closing.")

    def span(self, day: date) -> Window:
        """The days that share this day's rate."""
        if self.kind == "spot":
            return Window(day, day)
        months = MONTHS[self.length]
        month = day.year * 12 + day.month - 1
        first = month - (month - self.year_starts + 1) % months
        start, after = (date(each // 12, each % 12 + 1, 1) for each in (first, first + months))
        return Window(start, after - DAY)
