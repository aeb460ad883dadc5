"""Debits and credits, whether two columns or a column of signs tells them apart."""

import logging
from collections import Counter, defaultdict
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
        self.sign = sign
        #: For the debits and the credits of each column, or else for each of the two columns.
        self._is_negative: dict[tuple[int, bool], bool] = defaultdict(bool)
        for at, column in enumerate(amounts.columns if sign or amounts.is_two_sided else []):
            signs: Counter[bool] = Counter()
            for chunk in table.chunks():
                each = pc.sign(read(chunk)[at].text.cast(pa.float64()))
                is_debit = self._is_debit(chunk) if sign else pa.repeat(True, len(chunk))
                for side in (True, False):
                    signs[side] += pc.sum(each.filter(pc.equal(is_debit, side))).as_py() or 0
            self._is_negative |= {(at, side): total < 0 for side, total in signs.items()}
            if self._is_negative[at, True] and not sign:
                log.warning("%s is written with minus signs, which are not applied twice.", column)

    def signed(
        self, chunk: Chunk, amounts: list[Array], problems: Array
    ) -> tuple[list[Array], Array]:
        """With a column of signs, debits are negative. With two sides, each is positive."""
        if not self.sign:
            return [
                negated(each) if self._is_negative[at, True] else each
                for at, each in enumerate(amounts)
            ], problems
        is_debit = self._is_debit(chunk)
        why = partial(unread, "sign", "a sign such as D or C")
        problems = explain(
            problems, is_debit.is_null(), chunk.columns[self.sign.position].text, why
        )
        flips = (
            pc.if_else(is_debit, not self._is_negative[at, True], self._is_negative[at, False])
            for at in range(len(amounts))
        )
        return [
            pc.if_else(flip, negated(each), each) for flip, each in zip(flips, amounts, strict=True)
        ], problems

    def _is_debit(self, chunk: Chunk) -> Array:
        assert self.sign
        signs = chunk.columns[self.sign.position].text.dictionary_encode()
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


def negated(numbers: Array) -> Array:
    return pc.if_else(
        pc.starts_with(numbers, "-"), pc.utf8_ltrim(numbers, "-"), joined("-", numbers)
    )
