"""What a column holds, judged by a sample of its cells."""

import re
import shlex
from functools import cached_property
from itertools import pairwise
from typing import Literal

import pyarrow as pa

from fxflow.files.cells import Cells
from fxflow.files.date_spellings import written_day, written_month
from fxflow.files.dates import COUNTED, LEADS, day_spellings
from fxflow.files.names import parse_name
from fxflow.files.numbers import NumberColumn
from fxflow.files.signs import is_sign, units_meant
from fxflow.files.table import Chunk, Table

Kind = Literal["dates", "numbers", "currencies", "text"]
SAMPLE_ROWS = 200


class Column:
    """Nothing is judged until it is asked for, so that a clearly named file costs little."""

    def __init__(self, table: Table, first: Chunk, position: int) -> None:
        self._table = table
        self._first = first
        self.position = position
        self.header = table.header[position]
        self.name = parse_name(self.header if table.header_row else "")

    def __str__(self) -> str:
        return repr(self.header) if self._is_unique else f"column {self.position + 1}"

    @property
    def reference(self) -> str:
        """What an option calls it."""
        return self.header if self._is_unique else str(self.position + 1)

    def offer(self, option: str) -> str:
        return f"--{option} {shlex.quote(self.reference)}"

    @cached_property
    def sample(self) -> Cells:
        cells = self._first.columns[self.position].head(SAMPLE_ROWS)
        return cells.filter(cells.is_filled)

    @cached_property
    def texts(self) -> list[str]:
        return [text.strip()[:60] for text in self.sample.text.to_pylist()]

    @property
    def example(self) -> str:
        return f"such as {self.texts[0][:30]!r}" if self.texts else "empty at the top"

    def share(self, kind: Kind) -> float:
        """Of the filled cells, those that are of this kind."""
        return 1 if kind == "text" else getattr(self, f"_{kind}") / (len(self.texts) or 1)

    def holds(self, kind: Kind) -> bool:
        return self.share(kind) >= 1 / 2

    def might_hold(self, kind: Kind) -> bool:
        """Whether the user's word would be enough."""
        if not self.texts or self.share(kind):
            return True
        if kind == "dates":
            return bool(self._count_dates(bare=True))
        return kind == "currencies" and any(map(units_meant, self.texts))

    @property
    def has_codes(self) -> bool:
        """Like `holds("currencies")`, but without waiting for their names to load."""
        return 0 < len(self.texts) <= 2 * self._codes

    @property
    def is_numbering(self) -> bool:
        """Whether its figures count rows or name accounts."""
        texts = self.texts
        if not texts or not all(text.isascii() and text.isdecimal() for text in texts):
            return False
        steps = {int(after) - int(before) for before, after in pairwise(texts)}
        is_code = len(set(map(len, texts))) == 1 and len(texts[0]) >= 8
        return is_code or steps in ({1}, {-1}) or any(re.match(r"0\d", text) for text in texts)

    @cached_property
    def signs(self) -> list[str]:
        """The currency signs beside its numbers."""
        signs = NumberColumn(".").read(self.sample).signs
        return [] if signs is None else list(filter(None, signs.to_pylist()))

    @property
    def _is_unique(self) -> bool:
        is_named = self._table.header_row and self.header.strip() and self.header[0] != "-"
        return bool(is_named) and self._table.header.count(self.header) == 1

    @cached_property
    def _dates(self) -> int:
        is_named = self.name.has("date", "time", "booking") and not self.name.has("aside", "amount")
        return self._count_dates(bare=is_named)

    def _count_dates(self, *, bare: bool) -> int:
        """Only a name, or the user, can tell a `bare` count of days or a month from a number."""

        def is_date(text: str) -> bool:
            if text.startswith(COUNTED) or written_month(text):
                return bare
            return any(written_day(text, order) for order in LEADS)

        spellings, picks = day_spellings(self.sample)
        return int(pa.array(map(is_date, spellings.to_pylist()), pa.bool_()).take(picks).true_count)

    @cached_property
    def _numbers(self) -> int:
        if self.position in self._table.uncalculated:
            return len(self.texts)
        point = NumberColumn(".").read(self.sample)
        numbers = point.text.to_pylist()
        if None in numbers:
            comma = NumberColumn(",").read(self.sample).text.to_pylist()
            numbers = [one or other for one, other in zip(numbers, comma, strict=True)]
        signs = [None] * len(numbers) if point.signs is None else point.signs.to_pylist()
        # INV123 is not an amount of INV.
        return sum(bool(n) and (not s or is_sign(s)) for n, s in zip(numbers, signs, strict=True))

    @cached_property
    def _codes(self) -> int:
        return sum(bool(units_meant(text, by_name=False)) for text in self.texts)

    @cached_property
    def _currencies(self) -> int:
        if self.has_codes or any(map(str.isdecimal, "".join(self.texts))):
            return self._codes
        # Gold, Real and Won name other things too.
        is_named = self.name.has("currency")
        return sum(bool((is_named or len(t) > 6) and units_meant(t)) for t in self.texts)


def columns_of(table: Table) -> list[Column]:
    first = next(filter(len, table.chunks()), None) or next(iter(table.chunks()))
    return [Column(table, first, position) for position in range(len(table.header))]
