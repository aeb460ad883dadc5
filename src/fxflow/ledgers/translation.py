"""Translates a trial balance into the group's currency, and adds the adjustment that follows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import partial, reduce
from typing import Literal, NamedTuple, Unpack, overload

import pyarrow as pa

from fxflow import days
from fxflow.currencies import parse_currency, parse_unit
from fxflow.errors import InputError, NoRateError
from fxflow.files.cells import Cells
from fxflow.fx.pairs import Pair
from fxflow.fx.pricing.money import Money, factors
from fxflow.fx.pricing.rates import EXACT, LEGS, rate_cells
from fxflow.ledgers.adjustment import Cause, prove
from fxflow.ledgers.annotation import RATE_COLUMNS, Annotation, Tally
from fxflow.ledgers.in_and_out import Data, Output, chooser_for, deliver
from fxflow.ledgers.line_rates import ONE, LineRate, given_rate, line_rates
from fxflow.ledgers.options import (
    SharedOptions,
    columns_of,
    reading_of,
    refuse_unknown,
    viewpoint_of,
)
from fxflow.ledgers.problems import TOO_LARGE
from fxflow.ledgers.totals import EXACTLY
from fxflow.ledgers.trial_balance import Line, Names, TrialBalance
from fxflow.ledgers.trial_balance_columns import BALANCE, TYPE

IncomeRate = Literal["average", "ytd-average"]
ADDED = ("rate_type", *RATE_COLUMNS, "translated_amount", "problem")


class Options(SharedOptions, total=False):
    """The options of `fxflow translate`."""

    closing_rate: str | float | Decimal | None
    average_rate: str | float | Decimal | None
    income_rate: IncomeRate
    fiscal_year_start: int
    account_column: str | None
    type_column: str | None
    historical_column: str | None


@dataclass
class Summary(Tally):
    #: A debit is positive. None if a rate is missing.
    cta: Decimal | None = None
    #: What the rounding of the lines leaves beside that.
    rounding: Decimal | None = None
    proof: list[Cause] = field(default_factory=list)


@overload
def translate(
    data: Data,
    from_currency: str,
    to: str,
    period: str | int,
    *,
    output: None = None,
    **options: Unpack[Options],
) -> pa.Table: ...
@overload
def translate(
    data: Data,
    from_currency: str,
    to: str,
    period: str | int,
    *,
    output: Output,
    **options: Unpack[Options],
) -> Summary: ...
def translate(
    data: Data,
    from_currency: str,
    to: str,
    period: str | int,
    *,
    output: Output | None = None,
    **options: Unpack[Options],
) -> pa.Table | Summary:
    """The same rows in the same order, each in `to` or with a `problem`, and then the adjustment.

    With an `output`, the rows go there and a summary is returned, which has the proof.
    """
    refuse_unknown("translate", options, Options)
    pair = Pair(parse_currency(from_currency), parse_currency(to))
    parsed = days.parse_period(period, options.get("fiscal_year_start", 1))
    return deliver(partial(Translation, data, pair, parsed, options), data, output)


class Translated(NamedTuple):
    rate_type: str | None = None
    rate: LineRate = LineRate()
    amount: Decimal | None = None
    problem: str | None = None


class Translation(Annotation[Summary]):
    def __init__(self, data: Data, pair: Pair, period: days.Period, options: Options) -> None:
        given, viewpoint = _given_rates(options), viewpoint_of(options)
        self._books = books = _trial_balance(data, pair, period, options)
        self._places = parse_unit(pair.quote).places
        self._money = Money(self._places)
        wanted = [
            (each.rate_type, each.at) for each in books.lines if not isinstance(each.at, Decimal)
        ]
        self._rates = line_rates([("closing", period), *wanted], pair, viewpoint, given)
        self._closing = self._rates["closing", period]
        summary = Summary([column.header for column in books.used])
        super().__init__(books.ledger, summary, ADDED, [*filter(None, [books.rate_type])])
        self.retyped |= {column.header for column in self.kept if column is books.account}

    def parts(self) -> Iterator[Sequence[Cells]]:
        amounts: list[Decimal] = []
        for chunk, lines in self._books.parts:
            rows = self._translated(lines)
            added = self._added(rows)
            self._count(chunk, added[-1].arrow, pa.array([not line for line in lines], pa.bool_()))
            amounts += (row.amount for row in rows if row.amount)
            # The last rows have words where the accounts may be numbers.
            own = [
                Cells(cells.text) if column is self._books.account else cells
                for column, cells in zip(self.kept, self._own(chunk), strict=True)
            ]
            yield [*own, *added]
        last = self._last_rows(reduce(EXACTLY.add, amounts, Decimal()))
        blanks = (
            pa.array(list(last))
            if column is self._books.account
            else pa.nulls(len(last), cells.arrow.type)
            for column, cells in zip(self.kept, own, strict=True)
        )
        yield [*map(Cells, blanks), *self._added(list(last.values()))]

    def _translated(self, lines: Sequence[Line | None]) -> list[Translated]:
        rates = [self._rate(line) if line else LineRate() for line in lines]
        legs = {leg: pa.array([r.legs[at] for r in rates], EXACT) for at, leg in enumerate(LEGS)}
        texts = pa.array([line and str(_multiplicand(line)) for line in lines], pa.string())
        amounts = self._money.converted(texts, factors(legs)).to_pylist()
        return [
            Translated(
                line.rate_type,
                rate,
                amount,
                rate.problem or (TOO_LARGE if amount is None else None),
            )
            if line
            else Translated()
            for line, rate, amount in zip(lines, rates, amounts, strict=True)
        ]

    def _rate(self, line: Line) -> LineRate:
        if not isinstance(line.at, Decimal):
            return self._rates[line.rate_type, line.at]
        return LineRate(_implied(line.at, line.balance), None, "given", (ONE,) * len(LEGS))

    def _last_rows(self, total: Decimal) -> dict[str, Translated]:
        summary = self.summary
        if summary.problems:
            return {"CTA": Translated(problem="A line above has a problem.")}
        if self._closing.problem:
            raise NoRateError(self._closing.problem)
        exact = (
            (line, Fraction(_multiplicand(line)) * self._rate(line).exact)
            for line in self._books.lines
        )
        summary.cta, summary.proof = prove(exact, self._closing.exact, self._places)
        summary.rounding = EXACTLY.minus(EXACTLY.add(total, summary.cta))
        rounding = {"Rounding": Translated(amount=summary.rounding)} if summary.rounding else {}
        return rounding | {"CTA": Translated(amount=summary.cta)}

    def _added(self, rows: Sequence[Translated]) -> list[Cells]:
        return [
            Cells(pa.array([row.rate_type for row in rows], pa.string())),
            rate_cells(pa.array([row.rate.rate for row in rows], EXACT)),
            Cells(pa.array([row.rate.rate_date for row in rows], pa.date32())),
            Cells(pa.array([row.rate.source for row in rows], pa.string())),
            Cells(pa.array([row.amount for row in rows], self._money.type)),
            Cells(pa.array([row.problem for row in rows], pa.string())),
        ]


def _multiplicand(line: Line) -> Decimal:
    """A historical amount is taken as it is, at a rate of 1."""
    return line.at if isinstance(line.at, Decimal) else line.balance


def _implied(amount: Decimal, balance: Decimal) -> Decimal | None:
    """To the 12 digits of any derived rate, where those fit a rate's column."""
    rate = Context(12, ROUND_HALF_UP).divide(amount, balance) if balance else None
    return rate if rate and -7 <= rate.adjusted() < 20 else None


def _given_rates(options: Options) -> dict[str, LineRate]:
    given = {}
    if (closing := options.get("closing_rate")) is not None:
        given["closing"] = given_rate(closing, "--closing-rate")
    if (average := options.get("average_rate")) is not None:
        given["average"] = given["ytd-average"] = given_rate(average, "--average-rate")
    return given


def _trial_balance(data: Data, pair: Pair, period: days.Period, options: Options) -> TrialBalance:
    if (income_rate := options.get("income_rate", "average")) not in ("average", "ytd-average"):
        raise InputError(f"{income_rate!r} is no rate for income. Use average or ytd-average.")
    named, reading = columns_of(options), reading_of(options)
    more = Names(
        options.get("account_column"), options.get("type_column"), options.get("historical_column")
    )
    chooser = chooser_for(data, reading, [TYPE, BALANCE], [*named.names, *vars(more).values()])
    units = parse_unit(pair.base), parse_unit(pair.quote)
    return TrialBalance(
        chooser, named, more, reading, units=units, period=period, income_rate=income_rate
    )
