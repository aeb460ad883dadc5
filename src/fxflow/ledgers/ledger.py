"""A table whose date, amounts and currency can be read from each row."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import partial, reduce
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from fxflow.currencies import Unit
from fxflow.errors import InputError
from fxflow.files.amounts import choose_amounts
from fxflow.files.cells import Array, Cells
from fxflow.files.choosing import DATE, Chooser
from fxflow.files.date_spellings import written_month
from fxflow.files.dates import date_column
from fxflow.files.money_roles import SIGN
from fxflow.files.numbers import NumberColumn, Numbers, number_column
from fxflow.files.options import ColumnOptions, ReadOptions
from fxflow.files.table import Chunk
from fxflow.files.threads import in_background
from fxflow.ledgers.headings import is_heading_or_total
from fxflow.ledgers.problems import NO_AMOUNT, OVERLONG, TOO_LARGE, explain, flag, unread
from fxflow.ledgers.sides import Sides, gives_signs, negated
from fxflow.ledgers.totals import as_decimals
from fxflow.ledgers.units import Units

log = logging.getLogger(__name__)


class Entries(NamedTuple):
    days: Array
    #: The text of each number, for each of the ledger's `amounts`. Null where the cell is blank.
    amounts: list[Array]
    #: Positions in the ledger's `units`.
    units: Array
    #: Null for a row that could be read, and for a heading or a total.
    problems: Array
    #: Which rows are headings or totals. None if none are.
    is_copied: Array | None


class Ledger:
    def __init__(
        self,
        chooser: Chooser,
        named: ColumnOptions,
        reading: ReadOptions,
        *,
        unit: Unit | None = None,
        on: date | None = None,
        months: bool = False,
        undated: str = "--on gives every row one date.",
    ) -> None:
        """Stops, once, with all that the file leaves open. `unit` and `on` are for every row.

        `undated` is advice for a file that has no dates.
        """
        table, questions = chooser.table, chooser.questions
        self.table, self.reading, self._on = table, reading, on
        self.columns = chooser.columns
        self.date = None if on else chooser.choose(DATE, named.date_column, f" {undated}")
        self.sign = sign = chooser.named(SIGN, named.sign_column) if named.sign_column else None
        self.amounts = choose_amounts(chooser, named, unit)
        #: Settled while the dates, currencies and rates are read, which do not depend on it.
        self.numbers = in_background(partial(self._number_column, reading))
        if self.date:
            with questions.noting():
                position = self.date.position
                self.dates = date_column(table, position, reading.date_order, months=months)
        if questions.any and self.amounts.columns:
            with questions.noting():
                self.numbers.result()
        questions.stop_if_any()

        dated = [] if self.date else chooser.best(DATE)
        #: A column of dates that prices nothing. It still tells entries from totals.
        self.unused_date = dated[0] if len(dated) == 1 and dated[0].holds("dates") else None
        self.days = {on} if on else set(self.dates.known.values())
        self.units = Units(table, self.amounts, self._read)
        self._sides = Sides(table, self.amounts, sign, self._read)
        self.used = [*filter(None, [self.date, *self.amounts.columns, sign, self.amounts.currency])]
        if not (sign or self.amounts.is_two_sided):
            self._mention_signs()

    def entries(self, chunk: Chunk) -> Entries:
        read = self._read(chunk)
        written, units = self.units.read(chunk, read)
        problems: Array = pa.nulls(len(chunk), pa.string())
        if chunk.is_overlong is not None:
            problems = flag(problems, chunk.is_overlong, OVERLONG)
        if self.date:
            cells = chunk.columns[self.date.position]
            days = self.dates.days(cells)
            problems = explain(problems, days.is_null(), cells.text, _no_date)
        else:
            days = pa.repeat(pa.scalar(self._on), len(chunk))
        problems, has_amount = self._with_unread_amounts(problems, chunk, read)
        amounts, problems = self._sides.signed(chunk, [each.text for each in read], problems)
        problems = self.units.explain(problems, written, units, read)
        is_copied = None
        if problems.null_count < len(chunk) or not self.date:
            is_dated = days.is_valid()
            if self.unused_date:
                text = chunk.columns[self.unused_date.position].text
                is_dated = pc.match_substring_regex(text, r"^\W*\pL{0,9}\W*\d").fill_null(False)
            dates = self.date or self.unused_date
            is_copied = is_heading_or_total(chunk, dates, is_dated, has_amount)
            problems = pc.if_else(is_copied, None, problems)
        return Entries(days, amounts, units, problems, is_copied)

    def require_one_balance(self) -> None:
        if len(self.amounts.columns) > 1 and not self.amounts.is_two_sided:
            raise InputError("A row has one balance, so give --amount-column once.")

    def balances(self, chunk: Chunk) -> Entries:
        """Entries with one amount, as in books: where sides are marked, a debit is positive."""
        entries = self.entries(chunk)
        if self.sign:
            return entries._replace(amounts=[negated(entries.amounts[0])])
        if not self.amounts.is_two_sided:
            return entries
        sizes = (pc.abs(each.cast(pa.float64())) for each in entries.amounts)
        is_too_large = pc.greater(pc.max_element_wise(*sizes), 1e20)
        debit, credit = (
            as_decimals(pc.if_else(is_too_large, None, each.fill_null("0")))
            for each in entries.amounts
        )
        problems = flag(entries.problems, is_too_large.fill_null(False), TOO_LARGE)
        return entries._replace(amounts=[Cells(pc.subtract(debit, credit)).text], problems=problems)

    def _read(self, chunk: Chunk) -> list[Numbers]:
        numbers = self.numbers.result()
        return [numbers.read(chunk.columns[each.position]) for each in self.amounts.columns]

    def _with_unread_amounts(
        self, problems: Array, chunk: Chunk, read: list[Numbers]
    ) -> tuple[Array, Array]:
        filled = []
        for column, (numbers, _) in zip(self.amounts.columns, read, strict=True):
            cells = chunk.columns[column.position]
            filled.append(cells.is_filled if numbers.null_count else numbers.is_valid())
            is_unread = pc.and_(filled[-1], numbers.is_null())
            problems = explain(
                problems, is_unread, cells.text, partial(unread, "amount", "a number")
            )
        has_amount = reduce(pc.or_, filled)
        return flag(problems, pc.invert(has_amount), NO_AMOUNT), has_amount

    def _number_column(self, reading: ReadOptions) -> NumberColumn:
        """One decimal mark for all the amounts, so that the credits can settle the debits."""
        columns = self.amounts.columns
        for column in columns:
            self.table.require_calculated(column.position)

        def stacked() -> Iterator[Chunk]:
            for chunk in self.table.chunks():
                yield from (Chunk(chunk.row_numbers, [chunk.columns[c.position]]) for c in columns)

        header = [" or ".join(column.header for column in columns)]
        table = replace(self.table, header=header, chunks=stacked, uncalculated={})
        return number_column(table, 0, reading.decimal)

    def _mention_signs(self) -> None:
        if not any("-" in text for column in self.amounts.columns for text in column.texts):
            for column in filter(gives_signs, self.columns):
                log.warning("To tell debits from credits, add %s.", column.offer(SIGN.option))


def _no_date(text: str | None) -> str:
    if text and written_month(text):
        return f"{text!r} is a month, which has no spot rate. Add --rate average or --rate closing."
    return unread("date", "a date", text)
