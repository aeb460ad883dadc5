"""Adds the converted amount, its rate and any problem to each row of a ledger."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import reduce
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from fxflow.currencies import Unit, minor_units
from fxflow.files.cells import Array, Cells
from fxflow.files.names import words
from fxflow.files.numbers import shifted
from fxflow.files.table import Chunk, distinct_names
from fxflow.files.threads import in_parallel
from fxflow.fx.pricing.basis import Basis
from fxflow.fx.pricing.money import Money, factors
from fxflow.fx.pricing.rates import Rates, keys
from fxflow.fx.store.protocol import Warehouse
from fxflow.ledgers.ledger import Entries, Ledger
from fxflow.ledgers.problems import TOO_LARGE, explain
from fxflow.ledgers.totals import Total, totals_of

AFTER_AMOUNTS = ("converted_currency", "rate", "rate_date", "rate_source", "problem")


@dataclass
class Summary:
    #: The names of the columns that were read.
    columns: Sequence[str]
    #: Not counting those that were copied.
    rows: int = 0
    #: How many of the rows were not converted.
    problems: int = 0
    #: Such as "line 7: The row has no date."
    first_problem: str | None = None
    #: Subheadings and totals, which were copied as they are.
    copied: int = 0
    #: For each column of amounts and each currency.
    totals: list[Total] = field(default_factory=list)
    #: Cells of a CSV file that were kept from running as formulas.
    defused: int = 0


class Converted(NamedTuple):
    chunk: Chunk
    #: The last is the problems.
    added: list[Cells]
    copied: int
    totals: list[Total]


class Conversion:
    def __init__(self, ledger: Ledger, target: Unit, basis: Basis, warehouse: Warehouse) -> None:
        self.ledger, self._target = ledger, target
        units = ledger.units.all
        currencies = sorted({unit.currency for unit in units})
        self._currencies = pa.array([currencies.index(u.currency) for u in units], pa.int32())
        self._shifts = pa.array([-_places(unit) for unit in units], pa.int32())
        self._has_fractions = any(map(_places, [target, *units]))
        self._money = Money(minor_units()[basis.target])
        self._rates = Rates(warehouse, basis, currencies, ledger.days)
        self._factors = factors(self._rates.rows)
        ledger.numbers.result()  # An unclear column must stop the job before any output.
        own = ledger.table.header
        wanted = [*(f"converted_{name}" for name in self._amount_names()), *AFTER_AMOUNTS]
        added = distinct_names([*own, *wanted])[len(own) :]
        self.header = [*own, *added]
        #: Added columns whose usual names the input has already.
        self.renamed = [name for name in added if name not in wanted]
        self.summary = Summary([column.header for column in ledger.used])

    def parts(self) -> Iterator[Sequence[Cells]]:
        """The output's columns, a chunk at a time, and at least once."""
        for converted in in_parallel(self._convert, self.ledger.table.chunks()):
            self._count(converted)
            yield [*converted.chunk.columns, *converted.added]

    def _amount_names(self) -> list[str]:
        amounts = self.ledger.amounts
        if amounts.is_two_sided:
            return ["debit", "credit", "amount"]
        if len(amounts.columns) == 1:
            return ["amount"]
        return [words(c.header).replace(" ", "_") or c.reference for c in amounts.columns]

    def _convert(self, chunk: Chunk) -> Converted:
        entries = self.ledger.entries(chunk)
        found, amounts, problems = self._priced(entries)
        totals = [
            total
            for column, read, converted in zip(
                self.ledger.amounts.columns, entries.amounts, amounts, strict=True
            )
            for total in totals_of(
                column.header, self.ledger.units.all, entries.units, read, converted
            )
        ]
        if self.ledger.amounts.is_two_sided:
            amounts.append(_credit_less_debit(*amounts))
        target = pc.if_else(found.is_valid(), pa.scalar(self._target.code), None)
        rate, *origin = self._rates.shown(found)
        if self._has_fractions:
            shifts = pc.add(self._shifts.take(entries.units), _places(self._target))
            rate = _between_units(rate, shifts)
        added = [*map(Cells, [*amounts, target]), rate, *origin, Cells(problems)]
        copied = 0 if entries.is_copied is None else entries.is_copied.true_count
        return Converted(chunk, added, copied, totals)

    def _priced(self, entries: Entries) -> tuple[Array, list[Array], Array]:
        """Each row's rate, its converted amounts, and its problem if it has neither."""
        days, amounts, units, problems, is_copied = entries
        currencies = self._currencies.take(units)
        found = self._rates.find(days, currencies)
        is_entry = pa.repeat(True, len(days)) if is_copied is None else pc.invert(is_copied)
        if found.null_count:
            lacking = pc.and_(is_entry, found.is_null())
            problems = explain(problems, lacking, keys(days, currencies), self._rates.why_none)
        if self._has_fractions:
            amounts = [shifted(each, self._shifts.take(units)) for each in amounts]
        legs = self._factors.take(found)
        converted = [self._in_target(self._money.converted(each, legs)) for each in amounts]
        lost = (pc.and_(a.is_valid(), c.is_null()) for a, c in zip(amounts, converted, strict=True))
        is_too_large = reduce(pc.and_, [is_entry, reduce(pc.or_, lost)])
        problems = explain(problems, is_too_large, is_too_large, lambda _: TOO_LARGE)
        if (is_done := pc.and_(is_entry, problems.is_null())).false_count:
            found, *converted = (pc.if_else(is_done, each, None) for each in (found, *converted))
        return found, converted, problems

    def _in_target(self, money: Array) -> Array:
        """The same digits are pence, with the point moved."""
        return money.view(pa.decimal128(38, money.type.scale - _places(self._target)))

    def _count(self, converted: Converted) -> None:
        summary, chunk, problems = self.summary, converted.chunk, converted.added[-1].arrow
        summary.rows += len(chunk) - converted.copied
        summary.copied += converted.copied
        summary.problems += len(chunk) - problems.null_count
        if summary.problems and not summary.first_problem:
            first = pc.indices_nonzero(problems.is_valid())[0].as_py()
            place = f"{self.ledger.table.row_word} {chunk.row_numbers[first]}"
            summary.first_problem = f"{place}: {problems[first]}"
        sums: dict[tuple[int, str], Total] = {}
        for total in summary.totals + converted.totals:
            key = summary.columns.index(total.column), total.currency
            sums[key] = sums[key] + total if key in sums else total
        summary.totals = [sums[key] for key in sorted(sums)]


def _places(unit: Unit) -> int:
    """2 for pence, and 0 for a whole currency."""
    return len(str(unit.per_currency)) - 1


def _credit_less_debit(debit: Array, credit: Array) -> Array:
    narrower = pa.decimal128(37, debit.type.scale)  # Arrow wants room for a carry.
    debits, credits = (each.view(narrower).fill_null(0) for each in (debit, credit))
    return pc.if_else(
        pc.or_(debit.is_valid(), credit.is_valid()), pc.subtract(credits, debits), None
    )


def _between_units(rate: Cells, shifts: Array) -> Cells:
    """Rates between currencies, as rates from or to such as pence."""
    powers = pa.array([Decimal(10) ** n for n in range(-3, 4)]).take(pc.add(shifts, 3))
    product = pc.multiply(rate.arrow.cast(pa.decimal256(38, 18)), powers)
    scaled = Cells(pc.round(product, 18).cast(rate.arrow.type))
    scaled.text = pc.utf8_rtrim(pc.utf8_rtrim(scaled.text, "0"), ".")
    return scaled
