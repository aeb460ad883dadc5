"""A column of amounts that are in the target currency already, such as booked ones."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from fxflow.currencies import Unit
from fxflow.files.amounts import Amounts
from fxflow.files.cells import Array, lengths, may_hold
from fxflow.files.choosing import Chooser
from fxflow.files.columns import Column
from fxflow.files.numbers import Numbers, number_column
from fxflow.files.options import Mark
from fxflow.files.signs import units_meant
from fxflow.files.table import Chunk
from fxflow.fx.pricing.money import Money, factors
from fxflow.fx.pricing.rates import EXACT, LEGS
from fxflow.ledgers.ledger import Ledger
from fxflow.ledgers.problems import explain, unread
from fxflow.ledgers.sides import Sides, negated

#: Gives the text of a chunk's numbers, and its problems with those of these cells added.
Reader = Callable[[Chunk, Array], tuple[Array, Array]]


class HomeAmounts:
    def __init__(self, chooser: Chooser, column: Column, home: Unit, decimal: Mark | None) -> None:
        self.column, self._home = column, home
        if (unit := column.name.unit) and unit != home:
            chooser.questions.ask(
                f"{column} of {chooser.table.name} is in {unit.code}, and not {home.code}. Check "
                "--to, or name another column."
            )
        with chooser.questions.noting():
            self._numbers = number_column(chooser.table, column.position, decimal)

    def reader(self, ledger: Ledger) -> Reader:
        """A ledger's column of signs is for these amounts too."""
        return partial(
            self._read, Sides(ledger.table, Amounts([self.column]), ledger.sign, self._all)
        )

    def _all(self, chunk: Chunk) -> list[Numbers]:
        return [self._numbers.read(chunk.columns[self.column.position])]

    def _read(self, sides: Sides, chunk: Chunk, problems: Array) -> tuple[Array, Array]:
        cells, [(text, signs)] = chunk.columns[self.column.position], self._all(chunk)
        if text.null_count:
            is_unread = pc.and_(cells.is_filled, text.is_null())
            why = partial(unread, "amount", "a number")
            problems = explain(problems, is_unread, cells.text, why)
        if signs is not None:
            problems = explain(problems, signs.is_valid(), signs, self._in_another_currency)
        if sides.sign:
            [text], _ = sides.signed(chunk, [text], problems)
            text = negated(text)
        return text, problems

    def _in_another_currency(self, sign: str) -> str | None:
        if self._home in units_meant(sign):
            return None
        return f"{self.column} is marked {sign}, but was to be in {self._home.code}."


def as_money(amounts: Array, money: Money) -> Array:
    """Rounded to the minor unit, which few need. Null where that is too large."""
    if not may_hold(amounts, "eE") and (pc.max(lengths(amounts)).as_py() or 0) < 19:
        with suppress(pa.ArrowInvalid):
            return amounts.cast(money.type)
    at_par = factors(dict.fromkeys(LEGS, pa.array([1], EXACT)))
    return money.converted(amounts, at_par.take(pa.repeat(0, len(amounts))))
