"""Each row's currency: from its own cell, from what holds for the whole file, or from a sign."""

from collections.abc import Callable, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from fxflow.currencies import Unit
from fxflow.files.amounts import Amounts
from fxflow.files.cells import Array, joined
from fxflow.files.numbers import Numbers
from fxflow.files.signs import unit_meant, units_meant
from fxflow.files.table import Chunk, Table
from fxflow.ledgers.problems import explain, unread

Read = Callable[[Chunk], Sequence[Numbers]]


class Units:
    def __init__(self, table: Table, amounts: Amounts, read: Read) -> None:
        self._column, self._fixed = amounts.currency, amounts.unit
        by_signs = not (self._column or self._fixed)
        spellings = {
            text
            for chunk in table.chunks()
            for text in self._written(chunk, read(chunk) if by_signs else []).unique().to_pylist()
        }
        meant = {text: unit for text in spellings if (unit := self._meaning(text))}
        #: Those that the ledger uses.
        self.all = sorted(set(meant.values()))
        self._spellings = pa.array(list(meant), pa.string())
        self._positions = pa.array(map(self.all.index, meant.values()), pa.int32())

    def read(self, chunk: Chunk, amounts: Sequence[Numbers]) -> tuple[Array, Array]:
        """What each row says, and the position of that in `all`."""
        written = self._written(chunk, amounts)
        return written, self._positions.take(pc.index_in(written, self._spellings))

    def explain(
        self, problems: Array, written: Array, positions: Array, amounts: Sequence[Numbers]
    ) -> Array:
        problems = explain(problems, positions.is_null(), written, self._why_none)
        for _, signs in amounts:
            if signs is not None:
                codes = pa.array([unit.code for unit in self.all], pa.string()).take(positions)
                both = joined(signs, codes, between=" ")
                problems = explain(problems, both.is_valid(), both, _contradiction)
        return problems

    def _written(self, chunk: Chunk, amounts: Sequence[Numbers]) -> Array:
        if self._column:
            return chunk.columns[self._column.position].text
        signs = [each.signs for each in amounts if each.signs is not None and not self._fixed]
        return pc.coalesce(*signs, pa.nulls(len(chunk), pa.string()))

    def _meaning(self, text: str | None) -> Unit | None:
        if not (text and text.strip()):
            return self._fixed
        if not self._fixed:
            return unit_meant(text)
        # Brokers label pence GBP, and only --from can say so.
        codes = {unit.code for unit in units_meant(text)}
        return self._fixed if codes & {self._fixed.code, self._fixed.currency} else None

    def _why_none(self, text: str | None) -> str:
        if not (meant := units_meant(text or "")):
            return unread("currency", "a currency code", text)
        if self._fixed:
            return f"The row says {text}, but its amount was to be in {self._fixed.code}."
        return f"{text!r} is not a currency code. If it means {meant[0].code}, say so with --from."


def _contradiction(sign_and_code: str) -> str | None:
    sign, _, code = sign_and_code.partition(" ")
    if code in (unit.code for unit in units_meant(sign)):
        return None
    return f"The amount is marked {sign}, but the row's currency is {code}."
