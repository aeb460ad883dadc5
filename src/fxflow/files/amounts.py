"""Chooses the columns of amounts, together with what gives their currency."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

from fxflow.currencies import Unit
from fxflow.errors import InputError
from fxflow.files.choosing import LAST, UNKNOWN, Chooser, Role, fits, listed
from fxflow.files.columns import Column
from fxflow.files.names import Name, parse_name
from fxflow.files.options import ColumnOptions
from fxflow.files.signs import unit_meant, units_meant

PLAIN, NEARLY_PLAIN, QUALIFIED, PARTIAL = range(4)
#: Stands for a currency in a command line, where only the user knows it.
ANY_CODE = "CODE"


def _amount_rank(name: Name) -> int | None:
    is_amount = name.has("amount") or name.meanings >= {"debit", "credit"}
    if not is_amount and (name.has("count", "date") or name.meanings == {"local"}):
        return LAST if name.has("aside") and not name.has("count") else None
    if name.has("local") or (name.has("aside") and not name.has("part")):
        return LAST
    if name.has("part") or _is_foreign(name):
        return PARTIAL
    if name.has("price") or name.has("debit") != name.has("credit"):
        return UNKNOWN
    if is_amount and not name.qualifiers:
        return NEARLY_PLAIN if name.unit else PLAIN
    if is_amount and name.has("transaction"):
        return NEARLY_PLAIN
    return QUALIFIED if is_amount or name.has("total") else UNKNOWN


def _is_foreign(amount: Name) -> bool:
    """Books say "amount in currency" too for an amount that is not in their own."""
    return amount.has("foreign") or (amount.has("currency") and not amount.qualifiers)


def _side_rank(side: str, other: str, name: Name) -> int | None:
    is_side = name.has(side) and not name.has(other, "count", "date", "aside")
    return QUALIFIED if is_side else None


AMOUNT = Role("amount", "numbers", _amount_rank)
DEBIT = Role("debit", "numbers", lambda name: _side_rank("debit", "credit", name))
CREDIT = Role("credit", "numbers", lambda name: _side_rank("credit", "debit", name))
#: For finding the header, where either form of amount will do.
ANY_AMOUNT = Role("amount", "numbers", lambda n: DEBIT.rank(n) or CREDIT.rank(n) or AMOUNT.rank(n))
SIGN = Role("sign", "text", lambda name: UNKNOWN)
CURRENCY = Role(
    "currency",
    "currencies",
    lambda name: PLAIN if name.has("currency") else None if name.has("asset") else UNKNOWN,
)


@dataclass(frozen=True)
class Amounts:
    #: One, or several as the user named them, or the debits and the credits.
    columns: Sequence[Column]
    is_two_sided: bool = False
    #: Where neither of these gives a row's currency, the sign beside its amount does.
    currency: Column | None = None
    unit: Unit | None = None


def choose_amounts(chooser: Chooser, options: ColumnOptions, given: Unit | None) -> Amounts:
    """No columns at all only where a question has been asked. `given` is --from."""
    if given and options.currency_column:
        raise InputError("Give either --from or --currency-column, not both.")
    pairing = Pairing(chooser)
    currency = None
    if options.currency_column is not None:
        currency = chooser.named(CURRENCY, options.currency_column)
    if options.debit_column or options.credit_column:
        columns = _named_sides(chooser, options.debit_column, options.credit_column)
        is_two_sided = True
    elif options.amount_column:
        columns = list(filter(None, (chooser.named(AMOUNT, n) for n in options.amount_column)))
        is_two_sided = False
        _refuse_one_side(chooser, columns)
    else:
        columns = _guess(chooser, pairing, currency, given)
        is_two_sided = len(columns) == 2
    if not columns:
        return Amounts([])
    unit = _fixed_unit(chooser, columns, given)
    if options.currency_column is None and not any(column.name.unit for column in columns):
        currency, unit = _currency_of(chooser, pairing, columns, unit)
    return Amounts(columns, is_two_sided, currency, unit)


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

    def sure(self, amount: Column) -> Column | None:
        if own := self.own(amount):
            return self._one(own, amount)
        others = [each for each in self._figures if each is not amount]
        claimed = set(chain.from_iterable(map(self.own, others)))
        free = [each for each in self.candidates() if each not in claimed]
        found = self._one([each for each in free if not each.name.qualifiers] or free, amount)
        if found is None or _is_foreign(amount.name):
            return found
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
    if _is_foreign(rival.name) or rival.name.has("transaction"):
        return not amount.name.has("transaction")
    # Where names say nothing, a currency goes with the figures beside it, or blank where it is.
    is_beside = [abs(each.position - currency.position) == 1 for each in (rival, amount)]
    is_nearer = is_beside == [True, False] and not currency.name.has("currency")
    is_as_sparse = 0 < len(rival.texts) == len(currency.texts) < len(amount.texts)
    return (is_nearer or is_as_sparse) and not (rival.is_numbering or rival.holds("dates"))


def _guess(
    chooser: Chooser, pairing: Pairing, currency: Column | None, unit: Unit | None
) -> list[Column]:
    """One column of amounts, or the debits and the credits."""
    pairs = [(max(QUALIFIED, _side_penalty(pair[0])), pair) for pair in _sides(chooser)]
    paired = {column for _, pair in pairs for column in pair}
    singles = [(rank, [each]) for rank, each in chooser.ranked(AMOUNT) if each not in paired]
    ranked = sorted(pairs + singles, key=lambda each: each[0])
    if currency and (own := [each for each in ranked if currency in pairing.own(each[1][0])]):
        ranked = own

    def is_possible(rank: int, columns: Sequence[Column]) -> bool:
        is_numbering = rank == UNKNOWN and columns[0].is_numbering
        return len(columns) > 1 or (fits(AMOUNT, columns[0], rank) and not is_numbering)

    top = next((rank for rank, columns in ranked if is_possible(rank, columns)), None)
    best = [columns for rank, columns in ranked if rank == top and is_possible(rank, columns)]
    best = [columns for columns in best if unit and columns[0].name.unit == unit] or best
    named = [each for _, each in ranked if each[0].name.has("amount", "total")]
    if top is None and len(named) == 1:  # Its rows will say what is wrong with them.
        return named[0]
    # A name that says nothing does not win over any kind of amount, even the tax's.
    if len(best) != 1 or ((top or 0) >= UNKNOWN and any(each != best[0] for each in named)):
        possible = [columns for rank, columns in ranked if is_possible(rank, columns)]
        _ask_for_amounts(chooser, possible)
    return best[0] if best else []


def _sides(chooser: Chooser) -> list[list[Column]]:
    """Each column of debits with its column of credits. Either may be empty at the top."""
    debits, credits = (
        [each for rank, each in chooser.ranked(role) if fits(role, each, rank) or not each.texts]
        for role in (DEBIT, CREDIT)
    )
    if len(debits) == len(credits) == 1:
        return [debits + credits]
    return [
        [debit, credit]
        for debit in debits
        for credit in credits
        if (debit.name.qualifiers, debit.name.unit) == (credit.name.qualifiers, credit.name.unit)
    ]


def _named_sides(chooser: Chooser, debit: str | None, credit: str | None) -> list[Column]:
    """Naming one side is enough where its name shows which the other is."""
    pairs = _sides(chooser)
    given = [chooser.named(role, name) for role, name in ((DEBIT, debit), (CREDIT, credit)) if name]
    named = list(filter(None, given))
    if len(given) == 2 or not named:
        return named
    if len(found := [pair for pair in pairs if pair[0 if debit else 1] in named]) == 1:
        return found[0]
    other = list(filter(None, [chooser.choose(CREDIT if debit else DEBIT)]))
    return named + other if debit else other + named


def _side_penalty(debit: Column) -> int:
    return LAST if debit.name.has("local") else PARTIAL if debit.name.has("foreign") else PLAIN


def _ask_for_amounts(chooser: Chooser, possible: Sequence[Sequence[Column]]) -> None:
    if not possible:
        chooser.ask(AMOUNT)
        return
    roles = {1: [AMOUNT], 2: [DEBIT, CREDIT]}
    choices = [list(zip(roles[len(columns)], columns, strict=True)) for columns in possible]
    offers = [
        (" ".join(column.offer(role.option) for role, column in choice), _example(choice))
        for choice in choices
    ]
    chooser.questions.ask(
        f"{chooser.table.name} does not show which column has the amount. Name one or more of "
        f"these, or name two with --debit-column and --credit-column:\n{listed(offers)}",
        **{f"{role.name}_column": column.reference for role, column in choices[0]},
    )


def _example(choice: Sequence[tuple[Role, Column]]) -> str:
    return max((column for _, column in choice), key=lambda column: bool(column.texts)).example


def _refuse_one_side(chooser: Chooser, columns: Sequence[Column]) -> None:
    if len(columns) != 1:
        return
    for role, other in ((DEBIT, CREDIT), (CREDIT, DEBIT)):
        if role.rank(columns[0].name) is not None and (rest := chooser.best(other)):
            chooser.questions.ask(
                f"{columns[0]} of {chooser.table.name} has only one side of its rows. Use "
                f"{columns[0].offer(role.option)} {rest[0].offer(other.option)} to convert both.",
                amount_column=None,
                **{f"{role.name}_column": columns[0].reference},
                **{f"{other.name}_column": rest[0].reference},
            )


def _fixed_unit(chooser: Chooser, columns: Sequence[Column], given: Unit | None) -> Unit | None:
    """A currency in an amount's name is that amount's currency."""
    named = [column for column in columns if column.name.unit]
    unit = named[0].name.unit if named else given
    if other := next((column for column in named if column.name.unit != unit), None):
        chooser.questions.ask(
            f"{named[0]} and {other} of {chooser.table.name} are in different currencies. Convert "
            "them one at a time."
        )
    if unit and given and unit != given:
        chooser.questions.ask(
            f"{named[0]} of {chooser.table.name} is in {unit.code}, and not {given.code}. Leave "
            "out --from, or name other amounts with --amount-column.",
            from_currency=None,
        )
    return unit


def _currency_of(
    chooser: Chooser, pairing: Pairing, columns: Sequence[Column], given: Unit | None
) -> tuple[Column | None, Unit | None]:
    amount, name = columns[0], chooser.table.name
    signs = [sign for column in columns for sign in column.signs]
    if given and not any(each.name.has("currency") for each in chooser.columns):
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
    offers += [(each.offer(CURRENCY.option), each.example) for each in pairing.candidates()]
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
