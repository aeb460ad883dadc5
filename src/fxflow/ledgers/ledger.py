"""A table whose date, amount and currency can be read from each row."""

import unicodedata
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from fxflow.currencies import NICKNAMES, parse_unit, unit_of
from fxflow.files.cells import Array, joined
from fxflow.files.dates import date_column
from fxflow.files.numbers import number_column
from fxflow.files.options import Mark, Order
from fxflow.files.signs import meanings
from fxflow.files.table import Chunk, Table
from fxflow.files.threads import in_background

OVERLONG = "The row has more cells than the header, so they may have slipped. Check its quoting."


class Entries(NamedTuple):
    days: Array
    amounts: Array
    #: Positions in the ledger's `currencies`.
    currencies: Array
    #: The power of ten that turns each amount into its currency, as -2 for pence. None if all 0.
    shifts: Array | None
    #: Null for a row that could be read.
    problems: Array


class Ledger:
    def __init__(
        self,
        table: Table,
        positions: Mapping[str, int],
        currency: str | None,
        date_order: Order | None,
        decimal: Mark | None,
    ) -> None:
        self.table = table
        self.positions = positions
        self._currency = currency
        #: Settled while the dates, currencies and rates are read, which do not depend on it.
        self.numbers = in_background(lambda: number_column(table, positions["amount"], decimal))
        self._dates = date_column(table, positions["date"], date_order)
        self.days = set(self._dates.known.values())
        codes = {
            text: code
            for chunk in table.chunks()
            for text in self._currency_cells(chunk).unique().drop_null().to_pylist()
            if (code := _code(text))
        }
        units = [parse_unit(code) for code in codes.values()]
        self.currencies = sorted({unit.currency for unit in units})
        self._spellings = pa.array(list(codes), pa.string())
        self._meant = pa.array([self.currencies.index(u.currency) for u in units], pa.int32())
        shifts = [1 - len(str(unit.per_currency)) for unit in units]
        self._shifts = pa.array(shifts, pa.int32()) if any(shifts) else None

    def entries(self, chunk: Chunk) -> Entries:
        dates, amounts = (chunk.columns[self.positions[role]] for role in ("date", "amount"))
        written = self._currency_cells(chunk)
        days = self._dates.days(dates)
        numbers, signs = self.numbers.result().read(amounts)
        spellings = pc.index_in(written, self._spellings)
        currencies = self._meant.take(spellings)
        shifts = None if self._shifts is None else self._shifts.take(spellings)

        problems: Array = pa.nulls(len(chunk), pa.string())
        if chunk.is_overlong is not None:
            problems = explain(problems, chunk.is_overlong, chunk.is_overlong, lambda _: OVERLONG)
        for read, cells, role, kind in (
            (days, dates.text, "date", "a date"),
            (numbers, amounts.text, "amount", "a number"),
            (currencies, written, "currency", "a currency code"),
        ):
            if read.null_count:
                problems = explain(problems, read.is_null(), cells, partial(_unread, role, kind))
        if signs is not None:
            both = joined(signs, written, between=" ")
            problems = explain(problems, both.is_valid(), both, _contradiction)
        return Entries(days, numbers, currencies, shifts, problems)

    def _currency_cells(self, chunk: Chunk) -> Array:
        if self._currency:
            return pa.repeat(pa.scalar(self._currency), len(chunk))
        return chunk.columns[self.positions["currency"]].text


def explain(problems: Array, rows: Array, causes: Array, why: Callable[..., str | None]) -> Array:
    """Gives a problem to the `rows` that have none yet, asking `why` once for each cause."""
    rows = pc.and_(rows, problems.is_null())
    if not pc.any(rows).as_py():
        return problems
    distinct = causes.filter(rows).dictionary_encode(null_encoding="encode")
    reasons = pa.array(map(why, distinct.dictionary.to_pylist()), pa.string())
    explained: Array = pc.replace_with_mask(problems, rows, reasons.take(distinct.indices))
    return explained


@cache
def _code(text: str) -> str | None:
    text = unicodedata.normalize("NFKC", text).strip()
    code, *others = meanings(NICKNAMES.get(text.upper(), text))
    return code if unit_of(code) and not others else None


def _unread(role: str, kind: str, text: str | None) -> str:
    return f"{text[:40]!r} is not {kind}." if text and text.strip() else f"The row has no {role}."


def _contradiction(sign_and_currency: str) -> str | None:
    sign, _, currency = sign_and_currency.partition(" ")
    if not sign or _code(currency) in meanings(sign):
        return None
    return f"The amount is marked {sign}, but the row's currency is {_code(currency)}."
