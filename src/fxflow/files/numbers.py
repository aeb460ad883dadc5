"""Numbers as people write them. The decimal mark is decided for a whole column."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from fxflow.files.cells import Array, Cells, joined, may_hold
from fxflow.files.options import Mark
from fxflow.files.questions import UnsettledError
from fxflow.files.signs import SIGN_PATTERN
from fxflow.files.table import Table

OTHER: dict[Mark, Mark] = {".": ",", ",": "."}
# So many cells usually prove a mark, after which the others need only one test.
FIRST_LOOK = 200
NOTHING = pa.scalar(None, pa.string())


def _pattern(mark: Mark) -> str:
    grouped = [rf"[1-9]\d{{0,2}}([{gap}]\d{{3}})+" for gap in (OTHER[mark], " ", "'")]
    lakhs = rf"[1-9]\d?([{OTHER[mark]}]\d\d)+[{OTHER[mark]}]\d{{3}}"
    whole = "|".join([r"\d+", *grouped, lakhs])
    return rf"^-?(({whole})([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d{{1,3}})?$"


BARE = {mark: _pattern(mark) for mark in OTHER}
DRESSED = (
    rf"^(?P<before>[-+( ]*)(?P<prefix>{SIGN_PATTERN})?(?P<inside>[-+( ]*)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*[\d.,])?(?:[eE][-+]?\d+)?)"
    rf"(?P<close>[-+) ]*)(?P<suffix>{SIGN_PATTERN})?(?P<after>[-+) ]*)$"
)
# What may stand around the digits, which are shown as 0.
MINUS = pa.array(["-0", "0-", "(0)"])
PLUS = pa.array(["0", "+0", "0+"])
# Other spellings, and their plain ones.
RESPELLINGS = {
    r'^(="|\')|"$': "",
    r"([\d ])(?:(?i:DR|DB)\.?|D|S)$|^(?i:DR)\b": r"\1-",
    r"([\d ])(?:(?i:CR)\.?|C|H)$|^(?i:CR)\b": r"\1+",
    rf"^({SIGN_PATTERN})? *- *({SIGN_PATTERN})?$": r"\1 0 \2",
}


class Numbers(NamedTuple):
    #: Such as -1234.5 or 1e-05, with every digit. Null where the cell is not a number.
    text: Array
    #: The currency sign or code in each cell, or null. None if no cell has one.
    signs: Array | None = None


@dataclass(frozen=True)
class NumberColumn:
    mark: Mark

    def read(self, cells: Cells) -> Numbers:
        text, signs = cells.text, None
        is_number = pc.match_substring_regex(text, BARE[self.mark])
        if is_number.false_count:
            text, signs = _undress(text, pc.invert(is_number))
            is_number = pc.match_substring_regex(text, BARE[self.mark])
        for old, new in {OTHER[self.mark]: "", " ": "", "'": "", self.mark: "."}.items():
            if old != new and may_hold(text, old):
                text = pc.replace_substring(text, old, new)
        if is_number.false_count:
            text = pc.if_else(is_number, text, NOTHING)
        if cells.format_signs is not None:
            signs = cells.format_signs if signs is None else pc.coalesce(signs, cells.format_signs)
        if (is_stored := cells.is_number) is not None:
            is_finite = pc.match_substring_regex(cells.text, BARE["."])
            text = pc.if_else(is_stored, pc.if_else(is_finite, cells.text, NOTHING), text)
        return Numbers(text, signs)


def number_column(table: Table, position: int, decimal: Mark | None = None) -> NumberColumn:
    """Decide a column's decimal mark, or stop where its cells do not."""
    table.require_calculated(position)
    proven: set[Mark] = set()
    is_unclear = False
    texts = map(_typed_in, table.column(position))
    for text in (part for each in texts for part in (each[:FIRST_LOOK], each[FIRST_LOOK:])):
        for mark in proven:  # Only a cell that does not fit can still tell anything.
            text = text.filter(pc.invert(pc.match_substring_regex(text, BARE[mark])))
        if len(text):
            proven |= {mark for mark in OTHER if pc.any(_proves(mark, text)).as_py()}
            is_unclear = is_unclear or (not proven and pc.any(_is_unclear(text)).as_py())
    where = f"In column {table.header[position]!r} of {table.name}"
    if decimal and proven == {other := OTHER[decimal]}:
        cell = table.quote(position, lambda cells: _proves(other, _typed_in(cells)))
        raise UnsettledError(
            f"{where}, {cell} has another decimal mark than {decimal!r}. Correct the file, or use "
            f"--decimal {other}",
            {"decimal": other},
        )
    if decimal:
        return NumberColumn(decimal)
    if len(proven) > 1:
        point = table.quote(position, lambda cells: _proves(".", _typed_in(cells)))
        comma = table.quote(position, lambda cells: _proves(",", _typed_in(cells)))
        raise UnsettledError(
            f"{where}, {point} has a decimal point, but {comma} has a decimal comma. Correct the "
            "file, or choose with --decimal . or --decimal ,",
            {"decimal": "."},
        )
    if is_unclear and not proven:
        cell = table.quote(position, lambda cells: _is_unclear(_typed_in(cells)))
        raise UnsettledError(
            f"{where}, {cell} could have decimals or thousands, and no other cell settles it. "
            "Name the decimal mark with --decimal . or --decimal ,",
            {"decimal": "."},
        )
    return NumberColumn(proven.pop() if proven else ".")


def shifted(numbers: Array, places: Array) -> Array:
    """Each number's text times ten to the power of its `places`, with every digit."""
    digits, power = pc.extract_regex(numbers, r"(?P<digits>[^eE]+)[eE]?\+?(?P<power>.*)").flatten()
    power = pc.if_else(pc.equal(power, ""), "0", power).cast(pa.int32())
    return joined(digits, "e", pc.add(power, places).cast(pa.string()))


def _typed_in(cells: Cells) -> Array:
    is_stored = cells.is_number
    return cells.text if is_stored is None else pc.if_else(is_stored, NOTHING, cells.text)


def _fits(text: Array) -> tuple[Array, Mapping[Mark, Array]]:
    fits = {mark: pc.match_substring_regex(text, BARE[mark]) for mark in OTHER}
    if (is_bare := pc.or_(*fits.values())).false_count:
        text, _ = _undress(text, pc.invert(is_bare))
        fits = {mark: pc.match_substring_regex(text, BARE[mark]) for mark in OTHER}
    return text, fits


def _proves(mark: Mark, text: Array) -> Array:
    _, fits = _fits(text)
    return pc.and_not(fits[mark], fits[OTHER[mark]])


def _is_unclear(text: Array) -> Array:
    text, fits = _fits(text)
    return pc.and_(pc.and_(*fits.values()), pc.match_substring_regex(text, "[.,]"))


def _undress(text: Array, chosen: Array) -> tuple[Array, Array]:
    """Rewrites the chosen cells from such as "(€ 1,20)" to "-1,20", and gives their signs."""
    cells = text.filter(chosen)
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        # Normalising would turn a footnote's raised figure into a digit.
        cells = pc.replace_substring_regex(cells, r"\p{No}", "?")
        cells = pc.replace_substring_regex(cells, r"\p{Cf}", "")
        cells = pc.utf8_normalize(cells, "NFKC")
        cells = pc.replace_substring_regex(cells, r"[\x{2010}-\x{2014}\x{2212}△▲]", "-")
        cells = pc.replace_substring(cells, "\u2019", "'")
    cells = pc.utf8_trim_whitespace(cells)
    parts = pc.extract_regex(cells, DRESSED)
    if parts.null_count:
        odd = cells.filter(parts.is_null())
        for pattern, plain in RESPELLINGS.items():
            odd = pc.replace_substring_regex(odd, pattern, plain)
        parts = pc.extract_regex(pc.replace_with_mask(cells, parts.is_null(), odd), DRESSED)
    before, prefix, inside, digits, close, suffix, after = parts.flatten()
    around = pc.replace_substring(joined(before, inside, "0", close, after), " ", "")
    signed = pc.if_else(pc.is_in(around, MINUS), joined("-", digits), NOTHING)
    bare = pc.if_else(pc.is_in(around, PLUS), digits, signed)
    signs = joined(prefix, suffix)
    no_signs = pa.nulls(len(text), pa.string())
    return (
        pc.replace_with_mask(text, chosen, bare),
        pc.replace_with_mask(no_signs, chosen, pc.if_else(pc.equal(signs, ""), NOTHING, signs)),
    )
