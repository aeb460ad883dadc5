"""Tells a report's subheadings and totals from its entries."""

import re
from functools import cache, reduce

import pyarrow.compute as pc

from fxflow.currencies import minor_units
from fxflow.files.cells import Array, Cells, joined
from fxflow.files.columns import Column
from fxflow.files.names import terms
from fxflow.files.table import Chunk

LABELLED_COLUMNS = 30


def is_heading_or_total(
    chunk: Chunk, dates: Column | None, is_dated: Array, has_amount: Array
) -> Array:
    """A row with a date and an amount is always an entry, and so is one with a mistyped date."""
    if dates is None:
        return pc.or_(is_labelled_total(chunk), pc.invert(has_amount))
    is_doubtful = pc.invert(pc.and_(is_dated, has_amount))
    if not is_doubtful.true_count:
        return is_doubtful
    rows = chunk.filter(is_doubtful)
    is_dated, has_amount = is_dated.filter(is_doubtful), has_amount.filter(is_doubtful)
    first, date = rows.columns[0], rows.columns[dates.position]
    # Where a payee cannot be, "Total Energies" is a total too.
    loosely = rf"^\s*{_total()}\s|\s{_total()}:?\s*$"
    is_total = _any(is_labelled_total(rows), _matches(first, loosely), _matches(date, loosely))
    is_header_again = pc.equal(date.text, dates.header).fill_null(False)
    is_dated = pc.or_(is_dated, _matches(date, r"^[\d\s./:-]*\d[\d\s./:-]*$"))
    is_undated_other = pc.and_not(_any(is_total, is_header_again, pc.invert(has_amount)), is_dated)
    found = pc.or_(is_undated_other, pc.and_not(is_total, has_amount))
    return pc.replace_with_mask(is_doubtful, is_doubtful, found)


def is_labelled_total(chunk: Chunk) -> Array:
    codes = "|".join(minor_units())
    rest = rf" +(for|of|für|au|al|per) .*| *[:(\x{{2013}}-].*|( +(?-i:{codes}))?[^\pL\n]*"
    # The first cells of each row as one text, since a pattern is compiled again for each call.
    cells = (each.text for each in chunk.columns[:LABELLED_COLUMNS])
    rows = Cells(joined(*cells, between="\n", null_handling="replace"))
    return _matches(rows, rf"(?m)^[^\pL\pN\n]*{_total()}({rest})$")


def _matches(cells: Cells, pattern: str) -> Array:
    return pc.match_substring_regex(cells.text, pattern, ignore_case=True).fill_null(False)


def _any(*conditions: Array) -> Array:
    return reduce(pc.or_, conditions)


@cache
def _total() -> str:
    return "({})".format("|".join(re.sub(" ", r"\\s", term) for term in terms("sum")))
