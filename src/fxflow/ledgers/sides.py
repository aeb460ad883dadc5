"""Debits and credits, whether two columns or a column of signs tells them apart."""

import logging
from collections.abc import Iterable
from functools import cache, partial

import pyarrow as pa
import pyarrow.compute as pc

from fxflow.files.amounts import Amounts
from fxflow.files.cells import Array, joined
from fxflow.files.columns import Column
from fxflow.files.languages import plain
from fxflow.files.names import terms
from fxflow.files.table import Chunk, Table
from fxflow.ledgers.problems import explain, unread
from fxflow.ledgers.units import Read

log = logging.getLogger(__name__)


class Sides:
    """Some banks put a minus before what they have already called a debit, and others do not."""

    def __init__(self, table: Table, amounts: Amounts, sign: Column | None, read: Read) -> None:
        self._sign = sign
        self._is_negative = [False] * len(amounts.columns)
        for at, column in enumerate(amounts.columns if sign or amounts.is_two_sided else []):
            parts = ((chunk, read(chunk)[at].text) for chunk in table.chunks())
            self._is_negative[at] = _is_mostly_negative(
                numbers.filter(self._is_debit(chunk)) if sign else numbers
                for chunk, numbers in parts
            )
            if self._is_negative[at] and not sign:
                log.warning("%s is written with minus signs, which are not applied twice.", column)

    def signed(
        self, chunk: Chunk, amounts: list[Array], problems: Array
    ) -> tuple[list[Array], Array]:
        """With a column of signs, debits are negative. With two sides, each is positive."""
        pairs = zip(amounts, self._is_negative, strict=True)
        if not self._sign:
            return [
                _negated(each) if is_negative else each for each, is_negative in pairs
            ], problems
        is_debit = self._is_debit(chunk)
        why = partial(unread, "sign", "a sign such as D or C")
        problems = explain(
            problems, is_debit.is_null(), chunk.columns[self._sign.position].text, why
        )
        return [
            each if is_negative else pc.if_else(is_debit, _negated(each), each)
            for each, is_negative in pairs
        ], problems

    def _is_debit(self, chunk: Chunk) -> Array:
        assert self._sign
        signs = chunk.columns[self._sign.position].text.dictionary_encode()
        meant = [_debits().get(plain(text)) for text in signs.dictionary.to_pylist()]
        return pa.array(meant, pa.bool_()).take(signs.indices)


def gives_signs(column: Column) -> bool:
    texts = set(column.texts) - {"-"}
    return bool(texts) and all(plain(text) in _debits() for text in texts)


@cache
def _debits() -> dict[str, bool]:
    """Whether each spelling of a sign means a debit."""
    meanings = {"debit": True, "minus": True, "credit": False, "plus": False}
    return {plain(term).strip("^*"): meanings[each] for each in meanings for term in terms(each)}


def _is_mostly_negative(parts: Iterable[Array]) -> bool:
    return sum(pc.sum(pc.sign(each.cast(pa.float64()))).as_py() or 0 for each in parts) < 0


def _negated(numbers: Array) -> Array:
    return pc.if_else(
        pc.starts_with(numbers, "-"), pc.utf8_ltrim(numbers, "-"), joined("-", numbers)
    )
