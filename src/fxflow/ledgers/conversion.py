"""Adds the converted amount, its rate and any problem to each row of a ledger."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc

from fxflow.currencies import Unit, minor_units
from fxflow.files.cells import Array, Cells
from fxflow.files.numbers import shifted
from fxflow.files.table import Chunk, distinct_names
from fxflow.files.threads import in_parallel
from fxflow.fx.pricing.basis import Basis
from fxflow.fx.pricing.money import Money, factors
from fxflow.fx.pricing.rates import Rates, keys
from fxflow.fx.store.protocol import Warehouse
from fxflow.ledgers.ledger import Ledger, explain

ADDED = ("converted_amount", "converted_currency", "rate", "rate_date", "rate_source", "problem")
TOO_LARGE = "The amount is too large to convert exactly."


@dataclass
class Summary:
    #: The names of the date, amount and currency columns that were read.
    columns: Sequence[str]
    rows: int = 0
    #: How many of the rows were not converted.
    problems: int = 0
    #: Such as "line 7: The row has no date."
    first_problem: str | None = None


class Conversion:
    def __init__(self, ledger: Ledger, target: Unit, basis: Basis, warehouse: Warehouse) -> None:
        self._ledger = ledger
        self._money = Money(minor_units()[basis.target])
        self._rates = Rates(warehouse, basis, ledger.currencies, ledger.days)
        self._factors = factors(self._rates.rows)
        ledger.numbers.result()  # An unclear column must stop the job before any output.
        self._target = target.code
        self._target_shift = len(str(target.per_currency)) - 1
        own = ledger.table.header
        self.metadata = ledger.table.metadata
        self.header = [*own, *distinct_names([*own, *ADDED])[len(own) :]]
        self.summary = Summary([own[at] for at in ledger.positions.values()])

    def parts(self) -> Iterator[Sequence[Cells]]:
        """The output's columns, a chunk at a time, and at least once."""
        table = self._ledger.table
        for chunk, added in in_parallel(lambda c: (c, self._added(c)), table.chunks()):
            self._count(chunk, added[-1].arrow)
            yield [*chunk.columns, *added]

    def _added(self, chunk: Chunk) -> list[Cells]:
        days, amounts, currencies, shifts, problems = self._ledger.entries(chunk)
        found = self._rates.find(days, currencies)
        if found.null_count:
            causes = keys(days, currencies)
            problems = explain(problems, found.is_null(), causes, self._rates.why_none)
        if shifts is not None:
            amounts = shifted(amounts, shifts)
        converted = self._money.converted(amounts, self._factors.take(found))
        converted = converted.view(pa.decimal128(38, converted.type.scale - self._target_shift))
        target: Array = pa.repeat(pa.scalar(self._target), len(chunk))
        if converted.null_count:
            problems = explain(problems, converted.is_null(), target, lambda _: TOO_LARGE)
        if problems.null_count < len(chunk):
            converted, target, found = (
                pc.if_else(problems.is_null(), column, pa.scalar(None, column.type))
                for column in (converted, target, found)
            )
        rate, *origin = self._rates.shown(found)
        if shifts is not None or self._target_shift:
            own = pa.repeat(0, len(chunk)) if shifts is None else shifts
            rate = _between_units(rate, pc.add(own, self._target_shift))
        return [Cells(converted), Cells(target), rate, *origin, Cells(problems)]

    def _count(self, chunk: Chunk, problems: Array) -> None:
        summary = self.summary
        summary.rows += len(chunk)
        summary.problems += len(chunk) - problems.null_count
        if summary.problems and not summary.first_problem:
            first = pc.indices_nonzero(problems.is_valid())[0].as_py()
            place = f"{self._ledger.table.row_word} {chunk.row_numbers[first]}"
            summary.first_problem = f"{place}: {problems[first]}"


def _between_units(rate: Cells, shifts: Array) -> Cells:
    """Rates between currencies, as rates from or to such as pence."""
    powers = pa.array([Decimal(10) ** n for n in range(-3, 4)]).take(pc.add(shifts, 3))
    product = pc.multiply(rate.arrow.cast(pa.decimal256(38, 18)), powers)
    scaled = Cells(pc.round(product, 18).cast(rate.arrow.type))
    scaled.text = pc.utf8_rtrim(pc.utf8_rtrim(scaled.text, "0"), ".")
    return scaled
