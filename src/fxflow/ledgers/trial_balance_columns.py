"""Which column of a trial balance is which."""

from dataclasses import replace

from fxflow.files.choosing import Chooser, Role
from fxflow.files.columns import Column
from fxflow.files.money_roles import CREDIT, DEBIT
from fxflow.files.options import ColumnOptions
from fxflow.ledgers.roles import ACCOUNT, by_heading, optional

TYPE_WORDS = {"type", "class", "category", "kontoart", "kontotyp", "tipo", "typ"}
TYPE = Role(
    "type",
    "text",
    lambda name: (
        None
        if name.qualifiers.isdisjoint(TYPE_WORDS)
        or name.has("currency")
        or "rate" in name.qualifiers
        else len(name.qualifiers - {"account", "type"})
    ),
)
#: For finding the header.
BALANCE = Role(
    "balance",
    "numbers",
    lambda name: 0 if name.has("amount", "aside") else DEBIT.rank(name) or CREDIT.rank(name),
)
HISTORICAL = Role("historical", "numbers", lambda name: None)
RATE_TYPE, PERIOD, DAY = (
    Role(n, "text", lambda name: None) for n in ("rate type", "period", "date")
)
ANY = Role("column", "text", lambda name: 0)
BALANCES = ({"closing", "balance"}, {"ending", "balance"}, {"balance"}, {"saldo"}, {"solde"})
AT_THE_END = {"closing", "ending", "end", "ytd", "year to date", "cumulative"}


def account_column(chooser: Chooser, given: str | None) -> Column | None:
    """It only labels the lines, so any column of words will do."""
    if column := optional(chooser, ACCOUNT, given):
        return column
    free = [each for _, each in chooser.ranked(ANY)]
    worded = (each for each in free if each.texts and not each.share("numbers"))
    labels = (each for each in worded if not (each.share("dates") or each.has_codes))
    return (
        chooser.take(ACCOUNT, label) if (label := next(labels, None)) else chooser.choose(ACCOUNT)
    )


def historical_column(chooser: Chooser, given: str | None) -> Column | None:
    if given is not None:
        return chooser.named(HISTORICAL, given)
    for column in chooser.columns:
        name = column.name
        if name.qualifiers & {"historical", "historic"} and not name.has("date", "count"):
            return chooser.named(HISTORICAL, column.reference)
    return None


def own_dates(chooser: Chooser) -> Column | None:
    """One date on most lines is the report's, and says nothing of when capital was paid in."""
    column = by_heading(chooser, DAY, "date")
    if column and len(set(column.texts)) == 1:
        lines = max(len(each.texts) for each in chooser.columns)
        return column if 2 * (len(column.texts) - 1) < lines else None
    return column


def with_balance(chooser: Chooser, named: ColumnOptions) -> ColumnOptions:
    """Beside a balance, debits and credits may be only the period's movements."""
    if named.amount_column or named.debit_column or named.credit_column:
        return named
    figures = [each for _, each in chooser.ranked(ANY) if each.holds("numbers")]
    for qualifiers in BALANCES:
        for column in figures:
            if column.name.qualifiers == qualifiers and not column.name.has("debit", "credit"):
                return replace(named, amount_column=(column.reference,))
    totals = [each for each in figures if each.name.qualifiers & AT_THE_END]
    if totals and chooser.best(DEBIT):
        debits, credits = ([c for c in totals if c.name.has(side)] for side in ("debit", "credit"))
        answers = {"amount_column": totals[0].reference}
        if debits and credits:
            answers = {"debit_column": debits[0].reference, "credit_column": credits[0].reference}
        chooser.questions.ask(
            f"{chooser.table.name} has {' and '.join(map(str, totals))} beside its debits and "
            "credits. Name the balances with --amount-column, or with --debit-column and "
            "--credit-column.",
            **answers,
        )
    return named
