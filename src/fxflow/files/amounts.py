"""Chooses the columns of amounts, together with what gives their currency."""

from collections.abc import Sequence
from dataclasses import dataclass

from fxflow.currencies import Unit
from fxflow.errors import InputError
from fxflow.files.choosing import LAST, UNKNOWN, Chooser, Role, fits, listed
from fxflow.files.columns import Column
from fxflow.files.money_roles import (
    AMOUNT,
    CREDIT,
    CURRENCY,
    DEBIT,
    PARTIAL,
    PLAIN,
    QUALIFIED,
)
from fxflow.files.options import ColumnOptions
from fxflow.files.pairing import Pairing, currency_of, fixed_unit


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
    unit = fixed_unit(chooser, pairing, columns, given)
    if (
        currency
        and (owner := pairing.foreign_owner(currency))
        and currency not in pairing.own(columns[0])
    ):
        chooser.questions.ask(
            f"{currency} of {chooser.table.name} goes with {owner}. Leave out --currency-column, "
            f"or use {owner.offer(AMOUNT.option)}.",
            amount_column=owner.reference,
        )
    if options.currency_column is None and not any(column.name.unit for column in columns):
        currency, unit = currency_of(chooser, pairing, columns, unit)
    return Amounts(columns, is_two_sided, currency, unit)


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
