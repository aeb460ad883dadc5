"""A list of open items: each one's foreign balance, what the books carry it at, and its account."""

import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from fxflow.currencies import Unit
from fxflow.errors import InputError
from fxflow.files.cells import Array
from fxflow.files.choosing import DATE, UNKNOWN, Chooser, Role, listed
from fxflow.files.columns import Column
from fxflow.files.dates import DateColumn, date_column
from fxflow.files.money_roles import AMOUNT, DEBIT
from fxflow.files.options import ColumnOptions, ReadOptions
from fxflow.files.questions import UnsettledError
from fxflow.files.table import Chunk
from fxflow.ledgers.annotation import RATE_COLUMNS
from fxflow.ledgers.headings import is_labelled_total
from fxflow.ledgers.home_amounts import HomeAmounts
from fxflow.ledgers.ledger import Entries, Ledger
from fxflow.ledgers.problems import explain, flag
from fxflow.ledgers.roles import ACCOUNT, PERHAPS_BOOKED, booked_role, is_open_amount, optional

log = logging.getLogger(__name__)

BOOKED, REVALUED, GAIN, CARRYING = "booked_amount", "revalued_amount", "gain", "carrying_amount"
EARLIER = Role("earlier revaluation", "text", lambda name: None)


class Items(NamedTuple):
    #: With one amount, in which a debit is positive.
    entries: Entries
    #: The text of each booked amount, if the file has them.
    booked: Array | None
    accounts: Array | None


class OpenItems:
    def __init__(
        self,
        chooser: Chooser,
        named: ColumnOptions,
        reading: ReadOptions,
        *,
        home: Unit,
        on: date,
        unit: Unit | None,
        booked: str | None,
        account: str | None,
        needs_accounts: bool,
    ) -> None:
        self._on, self._home = on, home
        earlier = _earlier_columns(chooser.columns)
        role = booked_role(home)
        if earlier:
            column = _carried_over(chooser, role, earlier, booked)
        else:
            column = _booked_column(chooser, role, named, booked)
        for each in set(earlier.values()) - {column}:
            chooser.take(EARLIER, each)
        #: The columns that a revaluation writes anew.
        self.replaced = [
            *earlier.values(),
            *([column] if column and column.header == BOOKED else []),
        ]
        self.account = optional(chooser, ACCOUNT, account) if needs_accounts or account else None
        self.booked = None
        if column:
            # What fxflow wrote has a decimal point, whatever the columns beside it have.
            is_ours = column in earlier.values() and "," not in "".join(column.texts)
            self.booked = HomeAmounts(chooser, column, home, "." if is_ours else reading.decimal)
        self.ledger = Ledger(
            chooser,
            named,
            reading,
            unit=unit,
            on=on if column and not named.date_column else None,
            undated="--booked-column names what each item was booked at.",
        )
        self.ledger.require_one_balance()
        if not (named.amount_column or named.debit_column or named.credit_column):
            self._ask_if_partly_paid(chooser, role)
        self._read_booked = self.booked and self.booked.reader(self.ledger)
        self._dates = self._passing_dates()
        self.used = [*filter(None, [self.account, *self.ledger.used, column])]

    def read(self, chunk: Chunk) -> Items:
        entries = self.ledger.balances(chunk)
        problems, is_copied, booked, accounts = entries.problems, entries.is_copied, None, None
        days = entries.days
        if self._dates:
            days = self._dates[1].days(chunk.columns[self._dates[0].position])
        is_later = pc.greater(days, pa.scalar(self._on)).fill_null(False)
        problems = explain(problems, is_later, days, self._too_late)
        if self._read_booked:
            booked, problems = self._read_booked(chunk, problems)
            if is_copied is not None and is_copied.true_count:
                is_residue = self._is_residue(chunk, entries, booked)
                is_copied = pc.and_not(is_copied, is_residue)
                problems = flag(
                    problems, is_residue, "The row has no amount. If it is paid, write 0."
                )
            problems = flag(problems, booked.is_null(), "The row has no booked amount.")
        if self.account:
            cells = chunk.columns[self.account.position]
            typed = cells.text.dictionary_encode()
            spaced = pc.replace_substring_regex(typed.dictionary, r"[\pZ\pC]+", " ")
            accounts = pc.utf8_trim_whitespace(spaced).take(typed.indices)
            problems = flag(problems, pc.invert(cells.is_filled), "The row has no account.")
        if is_copied is not None:
            problems = pc.if_else(is_copied, None, problems)
        return Items(entries._replace(problems=problems, is_copied=is_copied), booked, accounts)

    def _is_residue(self, chunk: Chunk, entries: Entries, booked: Array) -> Array:
        """Without an amount a row looks like a heading, but a heading has nothing booked."""
        is_foreign = pa.array([each != self._home for each in self.ledger.units.all], pa.bool_())
        is_item = pc.and_(booked.is_valid(), is_foreign.take(entries.units).fill_null(False))
        return pc.and_not(pc.and_(is_item, entries.amounts[0].is_null()), is_labelled_total(chunk))

    def _too_late(self, day: date) -> str:
        return f"The item is dated {day}, so it was not open on {self._on}. Take it out."

    def _passing_dates(self) -> tuple[Column, DateColumn] | None:
        """Dates that price nothing are not worth a question, but may show that an item is new."""
        ledger, column = self.ledger, self.ledger.unused_date
        if column and (DATE.rank(column.name) or 0) < UNKNOWN - 1:
            with suppress(InputError):
                return column, date_column(ledger.table, column.position, ledger.reading.date_order)
        return None

    def _ask_if_partly_paid(self, chooser: Chooser, booked: Role) -> None:
        """Beside an invoice's amount, a list may have what is left of it."""
        chosen = self.ledger.amounts.columns
        rivals = [
            column
            for _, column in chooser.ranked(AMOUNT)
            if is_open_amount(column) and booked.rank(column.name) is None
        ]
        if rivals and chosen[0] not in rivals:
            option = DEBIT.option if len(chosen) > 1 else AMOUNT.option
            offers = [(each.offer(AMOUNT.option), each.example) for each in rivals]
            offers.append((chosen[0].offer(option), chosen[0].example))
            raise UnsettledError(
                f"{chooser.table.name} does not show which column has what is still open. Name "
                f"one of these:\n{listed(offers)}",
                {"amount_column": rivals[0].reference},
            )


def _earlier_columns(columns: Sequence[Column]) -> dict[str, Column]:
    """Those that a revaluation added, if the file is the output of one."""
    names = [re.sub(r"_\d+$", "", column.header) for column in columns]
    ours = {BOOKED, REVALUED, GAIN, CARRYING, *RATE_COLUMNS, "problem"}
    if REVALUED not in names:
        return {}
    start = max(names.index(REVALUED) - 1, 0)
    return {n: each for n, each in zip(names[start:], columns[start:], strict=True) if n in ours}


def _carried_over(
    chooser: Chooser, role: Role, earlier: dict[str, Column], given: str | None
) -> Column | None:
    """A gain that was reversed leaves the booked amount in the books, and one that stays adds."""
    held = earlier.get(CARRYING) or earlier.get(BOOKED)
    if given is None:
        return chooser.take(role, held) if held else chooser.choose(role)
    column = chooser.named(role, given)
    if CARRYING in earlier and column not in (held, earlier[REVALUED], None):
        chooser.questions.ask(
            f"The last revaluation of {chooser.table.name} was not reversed, so {column} would "
            "count its gain twice. Leave out --booked-column.",
            booked_column=None,
        )
    if column is earlier[REVALUED] and CARRYING not in earlier:
        log.warning("%s is right only if the last revaluation's reversal was not posted.", column)
    return column


def _is_money(column: Column) -> bool:
    """Such a name may as well head days such as 20240315."""
    is_days = all(re.fullmatch(r"20\d\d[01]\d[0-3]\d", text) for text in column.texts)
    return bool(column.share("numbers")) and not is_days


def _ask_if_rate_is_given(chooser: Chooser) -> None:
    """The books may have used a bank's rate, and not the stored one."""
    rates = [c for c in chooser.columns if c.name.qualifiers & {"rate", "kurs", "wechselkurs"}]
    rates = [
        each for each in rates if each.holds("numbers") and not each.name.has("aside", "later")
    ]
    if rates and (dates := chooser.best(DATE)):
        chooser.questions.ask(
            f"{chooser.table.name} has {rates[0]}, but not what each item was booked at. Add a "
            f"booked_amount column or, to use the stored rates, {dates[0].offer(DATE.option)}.",
            date_column=dates[0].reference,
        )


def _booked_column(
    chooser: Chooser, role: Role, named: ColumnOptions, given: str | None
) -> Column | None:
    if given is not None:
        return chooser.named(role, given)
    found = [
        column
        for column in chooser.best(role)
        if _is_money(column) and not {column.header, column.reference} & set(named.names)
    ]
    if len(found) == 1 and role.rank(found[0].name) != PERHAPS_BOOKED:
        return chooser.take(role, found[0])
    if not (found or named.date_column):
        _ask_if_rate_is_given(chooser)
    if not found or (named.date_column and role.rank(found[0].name) == PERHAPS_BOOKED):
        return None
    offers = [(each.offer(role.option), each.example) for each in found]
    if role.rank(found[0].name) == PERHAPS_BOOKED:
        why = "to price each item on its own date instead"
        offers += [(each.offer(DATE.option), why) for each in chooser.best(DATE)]
    chooser.questions.ask(
        f"{chooser.table.name} does not show which column has what each item was booked at. Add "
        f"one of these:\n{listed(offers)}",
        booked_column=found[0].reference,
    )
    return chooser.take(role, found[0])
