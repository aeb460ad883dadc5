"""Which of a file's first rows is its header, if any is."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import multimode
from typing import NamedTuple

from fxflow.errors import InputError
from fxflow.files.table import Rows

SEARCHED_ROWS = 200
FIGURE = re.compile(r"[\W\d]*\d[\W\dTZ]*")
DATE = re.compile(
    r"\s*(\d{1,4}([-./])\w{1,3}\2\d{1,4}|\d\d? [^\W\d]{3,} \d{4}|20\d\d[01]\d[0-3]\d)([ T].*)?"
)


class Top(NamedTuple):
    """What stands above a table's body."""

    above: Rows
    header: Sequence[str]
    #: The header's row number, or 0 if the file has none and the names are made up.
    row: int

    @property
    def height(self) -> int:
        return self.row or len(self.above)


@dataclass(frozen=True)
class HeaderSearch:
    #: The header's row number if the user gave it, or 0 if they said that there is none.
    row: int | None = None
    #: How many of the columns that the caller wants a row names.
    recognise: Callable[[Sequence[str]], int] = lambda row: 0

    @property
    def rows_needed(self) -> int:
        return (self.row or 0) + SEARCHED_ROWS

    def score(self, rows: Rows) -> int:
        searched = rows if self.row is None else rows[: self.row][-1:]
        return max(map(self.recognise, searched), default=0)

    def top(self, rows: Rows, name: str) -> Top:
        index = self._first_row(rows, name)
        is_data = _is_data(rows[index], rows[index + 1 :])
        if self.row and is_data:
            raise InputError(
                f"Row {self.row} of {name} holds data like the row below it. Check --header-row: "
                "0 says that there is no header."
            )
        if self.row == 0 or is_data:
            width = min(multimode(len(row) for row in rows[index:] if _filled(row)))
            return Top(rows[:index], [f"column_{at + 1}" for at in range(width)], 0)
        return Top(rows[:index], rows[index], index + 1)

    def _first_row(self, rows: Rows, name: str) -> int:
        filled = {index: count for index, row in enumerate(rows) if (count := len(_filled(row)))}
        if not filled:
            raise InputError(f"{name} is empty. It needs a header row.")
        if self.row == 0:
            return 0
        if self.row:
            if self.row - 1 not in filled:
                raise InputError(f"Row {self.row} of {name} is empty. Check --header-row.")
            return self.row - 1
        if self.score(rows):
            return max(filled, key=lambda index: (self.recognise(rows[index]), filled[index]))
        return _after_details(rows, filled) or _first_full(rows, filled)


def _after_details(rows: Rows, filled: Mapping[int, int]) -> int | None:
    """A statement may open with more lines such as "Account:;Holiday fund" than it has rows."""
    reach = 0
    for index, count in filled.items():
        row, below = rows[index], rows[index + 1 : index + 2]
        is_set_apart = index - 1 not in filled or is_detail(rows[index - 1])
        is_wider = 0 < reach < count - (not is_set_apart) and all(len(b) > reach for b in below)
        if is_wider and is_labels(row):
            return index
        if count > 2 and _is_data(row, rows[index + 1 :]):
            break
        reach = max(reach, *(at + 1 for at, cell in enumerate(row) if cell.strip()))
    return None


def _first_full(rows: Rows, filled: Mapping[int, int]) -> int:
    filled = {at: count for at, count in filled.items() if not is_detail(rows[at])} or filled
    # A title has fewer cells than the rows of the table. So has a header with blank names.
    usual = max(multimode(count for count in filled.values() if count > 1), default=1)
    first = next(index for index, count in filled.items() if count >= usual)
    if is_labels(rows[first]):
        return first
    before = [index for index in filled if index < first]
    while before and _is_data(rows[before[-1]], [rows[first]]):
        first = before.pop()
    return next((index for index in reversed(before) if is_labels(rows[index])), first)


def is_detail(row: Sequence[str]) -> bool:
    return [cell.rstrip().endswith(":") for cell in _filled(row)] == [True, False]


def _is_data(row: Sequence[str], below: Rows) -> bool:
    """Dates can be names too, as in a budget, but not with more dates under them."""
    dated = [at for at, cell in enumerate(row) if DATE.fullmatch(cell[:40])]
    if under := next(filter(_filled, below), None):
        return any(DATE.fullmatch(under[at][:40]) for at in dated if at < len(under))
    return 0 < len(dated) < sum(map(is_figure, row))


def is_figure(cell: str) -> bool:
    return bool(FIGURE.fullmatch(cell[:40]))


def is_labels(row: Sequence[str]) -> bool:
    cells = _filled(row)
    return len(cells) > 1 and not any(is_figure(c) or DATE.fullmatch(c[:40]) for c in cells)


def _filled(row: Sequence[str]) -> list[str]:
    return [cell for cell in row if cell.strip()]
