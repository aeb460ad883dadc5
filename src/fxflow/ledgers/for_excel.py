"""Makes numbers and dates of a ledger's amounts and dates, so that a workbook can sum and sort."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, time
from decimal import Decimal
from functools import partial

from fxflow.errors import InputError
from fxflow.files.cells import Cells, MixedCells
from fxflow.files.columns import Column
from fxflow.files.date_spellings import written_month
from fxflow.files.dates import DateColumn, date_column
from fxflow.files.numbers import NumberColumn, number_column
from fxflow.files.writing import Parts
from fxflow.ledgers.ledger import Ledger

MONEY = ("amount", "total", "price", "debit", "credit", "part", "aside")
Reader = Callable[[Cells], Sequence[object]]


def with_types(ledger: Ledger, kept: Sequence[Column], parts: Parts) -> Iterator[list[Cells]]:
    """A cell stays as it is if it cannot be read, or if it says more than its value."""
    readers = {at: _reader(ledger, each) for at, each in enumerate(kept)}
    for part in parts:
        yield [_typed(cells, readers.get(position)) for position, cells in enumerate(part)]


def _reader(ledger: Ledger, column: Column) -> Reader | None:
    if column is ledger.date:
        return partial(_dates, ledger.dates)
    if column in ledger.amounts.columns:
        return partial(_numbers, ledger.numbers.result())
    table, options, name = ledger.table, ledger.reading, column.name
    with suppress(InputError):  # The other columns are not worth a question.
        if name.has("date", "time", "booking", "later") and column.holds("dates"):
            return partial(_dates, date_column(table, column.position, options.date_order))
        if name.has(*MONEY) and not name.has("count") and column.holds("numbers"):
            return partial(_numbers, number_column(table, column.position, options.decimal))
    return None


def _typed(cells: Cells, read: Reader | None) -> Cells:
    if read is None:
        return cells
    pairs = zip(cells.values, read(cells), strict=True)
    return MixedCells([own if new is None or type(own) is not str else new for own, new in pairs])


def _numbers(column: NumberColumn, cells: Cells) -> list[Decimal | None]:
    numbers, signs = column.read(cells)
    marks = [None] * len(numbers) if signs is None else signs.to_pylist()
    pairs = zip(numbers.to_pylist(), marks, strict=True)
    # A code beside the amount may be all that gives its currency.
    return [Decimal(text) if text and not (sign or "").isalpha() else None for text, sign in pairs]


def _dates(column: DateColumn, cells: Cells) -> list[object]:
    def value(text: str, moment: datetime | None) -> object:
        if moment is None or moment.tzinfo or (len(text) < 15 and written_month(text)):
            return None
        return moment.date() if moment.time() == time() else moment

    return list(map(value, cells.text.to_pylist(), column.moments(cells)))
