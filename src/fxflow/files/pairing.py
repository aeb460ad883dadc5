"""Finds what gives an amount its currency."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, pairwise

from fxflow.currencies import Unit
from fxflow.files.choosing import LAST, Chooser, fits, listed
from fxflow.files.columns import Column
from fxflow.files.money_roles import (
    AMOUNT,
    CURRENCY,
    PLAIN,
    is_foreign,
)
from fxflow.files.names import parse_name
from fxflow.files.signs import unit_meant, units_meant

#: Stands for a currency in a command line, where only the user knows it.
ANY_CODE = "CODE"


class Pairing:
    """Which column gives which amounts' currency."""

    def __init__(self, chooser: Chooser) -> None:
        self._chooser = chooser
        self._named = [
            column
            for column in chooser.columns
            if column.name.has("currency")
            and (fits(CURRENCY, column, PLAIN) or not (column.texts or column.name.has("amount")))
        ]

    def candidates(self) -> list[Column]:
        return self._named or [
            column for column in self._chooser.best(CURRENCY) if column.holds("currencies")
        ]

    def own(self, amount: Column) -> list[Column]:
        """Those that are qualified as it is."""
        theirs = amount.name.qualifiers
        return [each for each in self._named if theirs and each.name.qualifiers == theirs] or [
            each for each in self._named if each.name.qualifiers & theirs
        ]

    def foreign_owner(self, currency: Column) -> Column | None:
        owners = (each for each in self._figures if currency in self.own(each))
        return next(owners, None) if currency.name.has("foreign") else None

    def sure(self, amount: Column) -> Column | None:
        if own := self.own(amount):
            return self._one(own, amount)
        others = [each for each in self._figures if each is not amount]
        claimed = set(chain.from_iterable(map(self.own, others)))
        free = [each for each in self.candidates() if each not in claimed]
        found = self._one([each for each in free if not each.name.qualifiers] or free, amount)
        if found is None or is_foreign(amount.name):
            return found
        if amount.name.has("aside") and any(each.name.has("local") for each in self._named):
            return None  # Fees are as often charged in the account's currency.
        rivals = [each for each in others if not (each.name.unit or self.own(each))]
        is_in_own_books = amount.name.has("local") or any(
            _has_better_claim(rival, amount, found) for rival in rivals
        )
        is_for_another = found.name.has("foreign", "aside") or (
            is_in_own_books and not found.name.has("local")
        )
        return None if is_for_another else found

    @cached_property
    def _figures(self) -> list[Column]:
        """The columns that may hold money, and whose names do not say plainly what it is."""
        return [
            column
            for column in self._chooser.columns
            if AMOUNT.rank(column.name) not in (None, PLAIN)
            and column not in self._named
            and (column.holds("numbers") or (not column.texts and column.name.has("amount")))
        ]

    def _one(self, currencies: Sequence[Column], amount: Column) -> Column | None:
        """Of several, the neighbour, if they all stand on the same side of their amounts."""
        if len(currencies) == 1:
            return currencies[0]
        at = dict(enumerate(self._chooser.columns))
        neighbours = [
            at.get(amount.position + step)
            for step in (1, -1)
            if all((n := at.get(c.position - step)) and n.holds("numbers") for c in currencies)
        ]
        return neighbours[0] if len(neighbours) == 1 and neighbours[0] in currencies else None


def _has_better_claim(rival: Column, amount: Column, currency: Column) -> bool:
    if rival.name.has("aside", "debit", "credit") and not rival.name.has("foreign"):
        return False
    if is_foreign(rival.name) or rival.name.has("transaction"):
        return not amount.name.has("transaction")
    # Where names say nothing, a currency goes with the figures beside it, or blank where it is.
    is_beside = [abs(each.position - currency.position) == 1 for each in (rival, amount)]
    is_nearer = is_beside == [True, False] and not currency.name.has("currency")
    is_as_sparse = 0 < len(rival.texts) == len(currency.texts) < len(amount.texts)
    return (is_nearer or is_as_sparse) and not (rival.is_numbering or rival.holds("dates"))


def fixed_unit(
    chooser: Chooser, pairing: Pairing, columns: Sequence[Column], given: Unit | None
) -> Unit | None:
    """A currency in an amount's name is that amount's currency."""
    named = [column for column in columns if column.name.unit]
    unit = named[0].name.unit if named else given
    others = (
        each
        for each in columns
        if named and each.name.unit != unit and (each.name.unit or not given or pairing.own(each))
    )
    if other := next(others, None):
        chooser.questions.ask(
            f"{named[0]} and {other} of {chooser.table.name} may be in different currencies. "
            "Convert them one at a time."
        )
    if unit and given and unit != given:
        chooser.questions.ask(
            f"{named[0]} of {chooser.table.name} is in {unit.code}, and not {given.code}. Leave "
            "out --from, or name other amounts with --amount-column.",
            from_currency=None,
        )
    return unit


def currency_of(
    chooser: Chooser, pairing: Pairing, columns: Sequence[Column], given: Unit | None
) -> tuple[Column | None, Unit | None]:
    amount, name = columns[0], chooser.table.name
    signs = [sign for column in columns for sign in column.signs]
    if given and not any(each.name.has("currency") or each.has_codes for each in chooser.columns):
        found: set[Column | None] = {None}  # Names of currencies are slow to look for.
    else:
        found = set(map(pairing.sure, columns))
    if len(found) > 1:
        chooser.questions.ask(
            f"{' and '.join(map(str, columns))} of {name} may be in different currencies. Convert "
            "them one at a time, or name their --currency-column."
        )
    if currency := next(filter(None, found), None):
        return currency, given
    stated = None if amount.name.has("foreign") else _stated_above(chooser)
    if given and stated and given.currency != stated.currency:
        chooser.questions.ask(
            f"{name} says above its table that it is in {stated.code}, and not {given.code}. "
            "Leave out --from.",
            from_currency=None,
        )
    if given or stated or any(map(unit_meant, signs)):
        return None, given or stated
    hints = (units_meant(sign) for sign in [*re.findall("[$¥元]", amount.header), *signs])
    likely = next((units[0].code for units in hints if units), ANY_CODE)
    offers = [(f"--from {likely}", "if every row is in that one currency")]
    offers += [
        (each.offer(CURRENCY.option), each.example)
        for each in pairing.candidates()
        if not pairing.foreign_owner(each)
    ]
    # The file may give a currency for other amounts than the likeliest.
    priced = [
        column
        for rank, column in chooser.ranked(AMOUNT)
        if rank < LAST and fits(AMOUNT, column, rank) and (column.name.unit or pairing.sure(column))
    ]
    offers += [(each.offer(AMOUNT.option), f"{each.example}, with its currency") for each in priced]
    answers = {"amount_column": priced[0].reference} if priced else {"from_currency": likely}
    chooser.questions.ask(
        f"{name} does not show which currency {amount} is in ({amount.example}). Add one of "
        f"these:\n{listed(offers)}",
        **answers,
    )
    return None, None


def _stated_above(chooser: Chooser) -> Unit | None:
    """As in "Currency: EUR", in one cell or two."""
    units = set()
    for row in chooser.table.above:
        cells = [
            part.strip() for cell in row for part in re.split("[:\uff1a]", cell) if part.strip()
        ]
        for label, value in pairwise(cells):
            name = parse_name(label)
            if name.has("currency") and not name.has("foreign"):
                units.add(unit_meant(value))
    units.discard(None)
    return units.pop() if len(units) == 1 else None
