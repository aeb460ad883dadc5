"""The translation adjustment, from its causes and not from the figure that would balance."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from math import floor

from fxflow.days import Period
from fxflow.ledgers.totals import EXACTLY
from fxflow.ledgers.trial_balance import Line


@dataclass(frozen=True)
class Cause:
    """A balance that is not at the closing rate. Debits are positive."""

    #: An account at a historical rate, or a period's profit.
    name: str
    balance: Decimal
    translated: Decimal
    at_closing: Decimal
    adjustment: Decimal


def prove(
    lines: Iterable[tuple[Line, Fraction]], closing: Fraction, places: int
) -> tuple[Decimal, list[Cause]]:
    """The adjustment, rounded once, and its causes. Each line comes with its exact translation."""
    sums: dict[str, tuple[Decimal, Fraction]] = {}
    for line, translated in lines:
        if line.rate_type != "closing":
            balance, earlier = sums.get(name := _cause(line), (Decimal(), Fraction()))
            sums[name] = EXACTLY.add(balance, line.balance), earlier + translated
    causes, total = [], Fraction()
    for name, (balance, translated) in sums.items():
        at_closing = Fraction(balance) * closing
        figures = translated, at_closing, at_closing - translated
        causes.append(Cause(name, balance, *(_rounded(each, places) for each in figures)))
        total += at_closing - translated
    return _rounded(total, places), causes


def _cause(line: Line) -> str:
    if not isinstance(line.at, Period):
        return line.account
    return f"Profit {'to' if line.rate_type == 'ytd-average' else 'for'} {line.at}"


def _rounded(exact: Fraction, places: int) -> Decimal:
    units = floor(abs(exact) * 10**places + Fraction(1, 2))
    return EXACTLY.scaleb(units if exact > 0 else -units, -places)
