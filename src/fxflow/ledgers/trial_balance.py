"""A trial balance, which is read whole: one wrong line would hide in the translation adjustment."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import reduce
from typing import Any

import pyarrow as pa

from fxflow import days
from fxflow.currencies import Unit
from fxflow.days import Period
from fxflow.errors import InputError
from fxflow.files.choosing import Chooser
from fxflow.files.columns import Column
from fxflow.files.dates import DateColumn, date_column
from fxflow.files.names import terms, words
from fxflow.files.options import ColumnOptions, ReadOptions
from fxflow.files.table import Chunk
from fxflow.ledgers.account_types import RateType, rate_type_named, rate_type_of
from fxflow.ledgers.home_amounts import HomeAmounts
from fxflow.ledgers.ledger import Ledger
from fxflow.ledgers.problems import NO_AMOUNT, TOO_LARGE
from fxflow.ledgers.roles import by_heading, optional
from fxflow.ledgers.totals import EXACTLY
from fxflow.ledgers.trial_balance_columns import (
    DAY,
    PERIOD,
    RATE_TYPE,
    TYPE,
    account_column,
    historical_column,
    own_dates,
    with_balance,
)

MOST_LISTED = 10


@dataclass(frozen=True)
class Line:
    account: str
    #: Debits are positive.
    balance: Decimal
    rate_type: RateType
    #: The period whose rate it takes, or for a historical line the day or the amount.
    at: Period | date | Decimal


@dataclass(frozen=True)
class Names:
    """The columns that the user gave, beyond those of any ledger."""

    account: str | None
    type: str | None
    historical: str | None


class TrialBalance:
    def __init__(
        self,
        chooser: Chooser,
        named: ColumnOptions,
        more: Names,
        reading: ReadOptions,
        *,
        units: tuple[Unit, Unit],
        period: Period,
        income_rate: RateType,
    ) -> None:
        """`units` are the books' and the group's."""
        self._period, self._income_rate = period, income_rate
        self.rate_type = by_heading(chooser, RATE_TYPE, "rate type")
        self.type = (
            optional(chooser, TYPE, more.type)
            if self.rate_type
            else chooser.choose(TYPE, more.type)
        )
        self.account = account_column(chooser, more.account)
        self._months = by_heading(chooser, PERIOD, "period", "month", "periode", "monat")
        if named.date_column:
            self._days = chooser.named(DAY, named.date_column)
        else:
            self._days = by_heading(chooser, DAY, "historical date") or own_dates(chooser)
        self._dates: dict[Column, DateColumn] = {}
        for column in filter(None, [self._months, self._days]):
            with chooser.questions.noting():
                self._dates[column] = date_column(
                    chooser.table,
                    column.position,
                    reading.date_order,
                    months=column is self._months,
                )
        amounts = historical_column(chooser, more.historical)
        historical = amounts and HomeAmounts(chooser, amounts, units[1], reading.decimal)
        named = replace(with_balance(chooser, named), date_column=None)
        self.ledger = Ledger(chooser, named, reading, unit=units[0], on=period.window.end)
        self.ledger.require_one_balance()
        self._read_historical = historical.reader(self.ledger) if historical else None
        read = [self.account, self.type, self.rate_type, *self.ledger.used, amounts, *self._dates]
        self.used = list(filter(None, read))

        self._faults: list[str] = []
        #: Each chunk with its lines. A heading or a total has none.
        self.parts = [(chunk, list(self._lines(chunk))) for chunk in chooser.table.chunks()]
        self.lines = [line for _, lines in self.parts for line in lines if line]
        self._refuse_faults()
        self._require_zero_sum(units[0])

    def _lines(self, chunk: Chunk) -> Iterator[Line | None]:
        entries = self.ledger.balances(chunk)
        nothing = pa.nulls(len(chunk), pa.string())
        historical, unread = nothing, nothing
        if self._read_historical:
            historical, unread = self._read_historical(chunk, nothing)
        cells = {"number": chunk.row_numbers, "balance": entries.amounts[0]}
        cells |= {"historical": historical, "problem": entries.problems, "unread": unread}
        cells["is_copied"] = nothing if entries.is_copied is None else entries.is_copied
        texts = {"account": self.account, "type": self.type, "rate_type": self.rate_type}
        for name, column in (texts | {"period": self._months, "date": self._days}).items():
            cells[name] = chunk.columns[column.position].text if column else nothing
            cells[f"{name}_read"] = nothing
            if column and (dates := self._dates.get(column)):
                cells[f"{name}_read"] = dates.days(chunk.columns[column.position])
        for row in pa.table(cells).to_pylist():
            try:
                yield self._line(
                    {k: v.strip() if isinstance(v, str) else v for k, v in row.items()}
                )
            except InputError as fault:
                self._faults.append(f"{self.ledger.table.row_word} {row['number']}: {fault}")

    def _line(self, row: dict[str, Any]) -> Line | None:
        account, is_typed = row["account"] or "", row["type"] or row["rate_type"]
        if not is_typed and (row["is_copied"] or _is_total(account)):
            return None
        if (problem := row["problem"] or row["unread"]) and problem != NO_AMOUNT:
            raise InputError(problem)
        if row["balance"] is None and row["historical"] is None:
            return None
        balance = _number(row["balance"] or "0")
        kind = self._rate_type(row)
        if kind == "historical":
            return Line(account, balance, kind, self._history(row, balance))
        own = self._own_period(row) if kind != "closing" and row["period"] else None
        if kind == "average" and not row["rate_type"]:
            kind = self._income_rate
        return Line(account, balance, kind, own or self._period)

    def _rate_type(self, row: dict[str, Any]) -> RateType:
        if text := row["rate_type"]:
            if kind := rate_type_named(text):
                return kind
            raise InputError(
                f"{text[:40]!r} is no rate type. Use closing, average, ytd-average or historical."
            )
        if kind := rate_type_of(row["type"] or ""):
            return kind
        fault = f"{row['type'][:40]!r} is not a known type" if row["type"] else "It has no type"
        raise InputError(
            f"{fault}. Use asset, liability, equity, income or expense, or give it a rate_type."
        )

    def _history(self, row: dict[str, Any], balance: Decimal) -> date | Decimal:
        if row["historical"] is not None:
            amount = _number(row["historical"])
            if self.ledger.amounts.is_two_sided and balance < 0 < amount:
                return amount.copy_negate()
            if amount * balance < 0:
                raise InputError(
                    "Its historical amount and its balance have opposite signs. A credit is minus."
                )
            return amount
        if not balance:
            return balance
        day: date | None = row["date_read"]
        if day and day <= self._period.window.end:
            return day
        if row["date"]:
            raise InputError(f"{row['date'][:40]!r} is not a date in or before {self._period}.")
        raise InputError(
            "Equity keeps its historical rate. Give it a historical_amount or a historical_date."
        )

    def _own_period(self, row: dict[str, Any]) -> Period:
        text = row["period"].upper()
        if day := row["period_read"]:
            text = text if days.PERIOD.fullmatch(text) else f"{day:%Y-%m}"
        own = days.parse_period(
            text, 1 if re.fullmatch(r"\d{4}(-?Q.)?", text) else self._period.year_starts
        )
        if own.window.end > self._period.window.end:
            raise InputError(f"{own} ends after {self._period}. Check --period.")
        return own

    def _refuse_faults(self) -> None:
        name, faults = self.ledger.table.name, self._faults
        if faults:
            more = [f"and {rest:,} more."] if (rest := len(faults[MOST_LISTED:])) else []
            raise InputError(
                "\n  ".join([f"{name} cannot be translated:", *faults[:MOST_LISTED], *more])
            )
        if not self.lines:
            raise InputError(f"{name} has no balances. Check its columns.")

    def _require_zero_sum(self, unit: Unit) -> None:
        total = reduce(EXACTLY.add, (line.balance for line in self.lines))
        total = EXACTLY.quantize(total, Decimal(10) ** -unit.places)  # A workbook's are doubles.
        if not total:
            return
        table = self.ledger.table
        numbered = [
            (number, line)
            for chunk, lines in self.parts
            for number, line in zip(chunk.row_numbers.to_pylist(), lines, strict=True)
            if line
        ]
        suspects = [n for n, line in numbered if total in (line.balance, 2 * line.balance)]
        hint = f" Look at {table.row_word} {suspects[0]} first." if suspects else ""
        raise InputError(
            f"{table.row_word.capitalize()}s {numbered[0][0]} to {numbered[-1][0]} of {table.name} "
            f"sum to {total:,} {unit.code}, and not to zero. Give every account once, with debits "
            f"positive and credits negative.{hint}"
        )


def _is_total(label: str) -> bool:
    name = words(label)
    return any(name.startswith(f"{t} ") or name.endswith(f" {t}") for t in map(words, terms("sum")))


def _number(text: str) -> Decimal:
    if abs(float(text)) >= 1e19:
        raise InputError(TOO_LARGE)
    return Decimal(text)
