"""Tells a report's subheadings and totals from its entries."""

import re
from functools import cache, reduce

import pyarrow as pa
import pyarrow.compute as pc

from fxflow.files.cells import Array
from fxflow.files.columns import Column
from fxflow.files.names import terms
from fxflow.files.table import Chunk


def is_heading_or_total(
    chunk: Chunk, dates: Column | None, is_dated: Array, has_amount: Array
) -> Array:
    """A row with a date and an amount is always an entry, and so is one with a mistyped date."""

    def matches(position: int, pattern: str) -> Array:
        text = chunk.columns[position].text
        return pc.match_substring_regex(text, pattern, ignore_case=True).fill_null(False)

    total = _total()
    label = rf"^[^\pL\pN]*{total}(\s+(for|of|für|au|al|per)\s.*|\s*[:(\-\x{{2013}}].*|[^\pL]*)$"
    is_total = reduce(pc.or_, (matches(at, label) for at in range(len(chunk.columns))))
    if dates is None:
        return pc.or_(is_total, pc.invert(has_amount))
    # Where a payee cannot be, "Total Energies" is a total too.
    for position in {0, dates.position}:
        is_total = pc.or_(is_total, matches(position, rf"^\s*{total}\s|\s{total}:?\s*$"))
    is_repeated_header = pc.equal(chunk.columns[dates.position].text, pa.scalar(dates.header))
    is_undated = pc.invert(pc.or_(is_dated, matches(dates.position, r"^[\d\s./:-]*\d[\d\s./:-]*$")))
    is_no_entry = pc.or_(
        pc.or_(is_total, is_repeated_header.fill_null(False)), pc.invert(has_amount)
    )
    return pc.or_(pc.and_(is_undated, is_no_entry), pc.and_not(is_total, has_amount))


@cache
def _total() -> str:
    return "({})".format("|".join(re.sub(" ", r"\\s", term) for term in terms("sum")))
