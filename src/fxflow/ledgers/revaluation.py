"""Values open items at a closing rate, and gives each its unrealised gain."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from pathlib import Path
from typing import Unpack, overload

import pyarrow as pa
import pyarrow.compute as pc

from fxflow import days
from fxflow.currencies import Unit, parse_currency, parse_unit
from fxflow.errors import InputError
from fxflow.files.cells import Array, Cells
from fxflow.files.money_roles import ANY_AMOUNT
from fxflow.files.table import Chunk
from fxflow.files.threads import in_parallel
from fxflow.files.writing import format_of
from fxflow.fx.pricing.basis import Basis
from fxflow.ledgers.annotation import RATE_COLUMNS, Annotation, Tally
from fxflow.ledgers.home_amounts import as_money
from fxflow.ledgers.in_and_out import Data, File, Output, chooser_for, deliver, is_same_file
from fxflow.ledgers.journal import Gain, Gains, Journal
from fxflow.ledgers.ledger import Entries
from fxflow.ledgers.open_items import BOOKED, CARRYING, GAIN, REVALUED, OpenItems
from fxflow.ledgers.options import (
    SharedOptions,
    columns_of,
    reading_of,
    refuse_unknown,
    viewpoint_of,
)
from fxflow.ledgers.pricing import Priced, Pricing, difference
from fxflow.ledgers.problems import TOO_LARGE, flag

log = logging.getLogger(__name__)

GAIN_ACCOUNT, LOSS_ACCOUNT, ANY_ACCOUNT = "Unrealised FX gain", "Unrealised FX loss", "Open items"
UNSIGNED = "The amount and the booked amount have opposite signs. Give both the item's sign."


class Options(SharedOptions, total=False):
    """The options of `fxflow revalue`, where `from_currency` is `--from`."""

    from_currency: str | None
    booked_column: str | None
    account_column: str | None
    journal: File | None
    gain_account: str | None
    loss_account: str | None
    reverse_on: str | date | None
    fiscal_year_start: int


@dataclass
class Summary(Tally):
    #: For each currency, of the rows that were revalued.
    totals: list[Gain] = field(default_factory=list)
    #: Where the journal is, once it has been written.
    journal: Path | None = None
    reversed_on: date | None = None


@overload
def revalue(
    data: Data, to: str, on: str | date, *, output: None = None, **options: Unpack[Options]
) -> pa.Table: ...
@overload
def revalue(
    data: Data, to: str, on: str | date, *, output: Output, **options: Unpack[Options]
) -> Summary: ...
def revalue(
    data: Data, to: str, on: str | date, *, output: Output | None = None, **options: Unpack[Options]
) -> pa.Table | Summary:
    """The same rows in the same order, each with its gain in `to` or with a `problem`.

    `on` is a day or a period. The `journal` is written only if no row has a problem. With an
    `output`, the rows go there and a summary is returned.
    """
    refuse_unknown("revalue", options, Options)
    journal = _journal(options, data, output)
    return deliver(partial(Revaluation, data, to, on, journal, options), data, output)


class Revaluation(Annotation[Summary]):
    def __init__(
        self, data: Data, to: str, on: str | date, journal: Journal | None, options: Options
    ) -> None:
        self._home = home = parse_unit(parse_currency(to))
        self._on, basis = _closing(on, home, options)
        self._journal, self._gains = journal, Gains()
        reversed_on = _reversal_day(options.get("reverse_on"), self._on)
        named, reading = columns_of(options), reading_of(options)
        booked, account = options.get("booked_column"), options.get("account_column")
        self._items = items = OpenItems(
            chooser_for(data, reading, [ANY_AMOUNT], [*named.names, booked, account]),
            named,
            reading,
            home=home,
            on=self._on,
            unit=parse_unit(code) if (code := options.get("from_currency")) is not None else None,
            booked=booked,
            account=account,
            needs_accounts=bool(journal),
        )
        if journal and not items.account:
            log.warning("With no --account-column, the journal posts to %r.", ANY_ACCOUNT)
        ledger, units = items.ledger, items.ledger.units.all
        self._codes = pa.array([unit.currency for unit in units], pa.string())
        self._closing = Pricing(units, [self._on], home, basis)
        if not items.booked:
            spot = Basis(home.currency, viewpoint=basis.viewpoint)
            self._at_own_date = Pricing(units, ledger.days, home, spot)
        ledger.numbers.result()  # An unclear column must stop the job before any output.
        summary = Summary([column.header for column in items.used], reversed_on=reversed_on)
        amounts = [BOOKED, REVALUED, GAIN, *([] if reversed_on else [CARRYING])]
        super().__init__(ledger, summary, [*amounts, *RATE_COLUMNS, "problem"], items.replaced)

    def parts(self) -> Iterator[Sequence[Cells]]:
        """Ends by writing the journal, so that no output file appears if that fails."""
        for chunk, added, is_copied in in_parallel(self._revalue, self.ledger.table.chunks()):
            self._count(chunk, added[-1].arrow, is_copied)
            yield [*self._own(chunk), *added]
        summary = self.summary
        summary.totals = self._gains.by_currency()
        if self._journal and summary.problems:
            log.warning("No journal is written to %s while rows have problems.", self._journal.path)
        elif self._journal:
            gains = self._gains.by_account()
            summary.defused += self._journal.write(gains, self._home, self._on, summary.reversed_on)
            summary.journal = self._journal.path

    def _revalue(self, chunk: Chunk) -> tuple[Chunk, list[Cells], Array | None]:
        entries, written, accounts = self._items.read(chunk)
        if written is None:
            _, [booked], problems = _valued(self._at_own_date, entries)
        else:
            booked = as_money(written, self._closing.money)
            is_lost = pc.and_(written.is_valid(), booked.is_null())
            problems = flag(entries.problems, is_lost, TOO_LARGE)
        closing_days = pa.repeat(pa.scalar(self._on), len(chunk))
        entries = entries._replace(days=closing_days, problems=problems)
        found, [revalued], problems = _valued(self._closing, entries)
        if written is not None and (is_unsigned := _lacks_sign(booked, revalued)).true_count:
            problems = flag(problems, is_unsigned, UNSIGNED)
            found, revalued = (pc.if_else(is_unsigned, None, each) for each in (found, revalued))
        gain = difference(revalued, booked)
        self._gains.add(
            pa.table(
                {
                    "account": pa.repeat(ANY_ACCOUNT, len(chunk)) if accounts is None else accounts,
                    "currency": self._codes.take(entries.units),
                    "rows": pa.repeat(1, len(chunk)),
                    "booked": booked,
                    "revalued": revalued,
                    "gain": gain,
                }
            )
        )
        amounts = [booked, revalued, gain, *([] if self.summary.reversed_on else [revalued])]
        rate = self._closing.shown(found, entries.units)
        return chunk, [*map(Cells, amounts), *rate, Cells(problems)], entries.is_copied


def _valued(pricing: Pricing, entries: Entries) -> Priced:
    """Nothing is worth nothing at any rate, so a settled item needs none."""
    found, [value], problems = pricing.priced(entries)
    if problems.null_count < entries.problems.null_count:
        is_zero = pc.equal(entries.amounts[0].cast(pa.float64()), 0).fill_null(False)
        is_settled = pc.and_(is_zero, pc.and_(entries.problems.is_null(), problems.is_valid()))
        value = pc.if_else(is_settled, pa.scalar(0, value.type), value)
        problems = pc.if_else(is_settled, None, problems)
    return Priced(found, [value], problems)


def _lacks_sign(booked: Array, revalued: Array) -> Array:
    """Part payments can leave a small residue of either sign, but not the balance's mirror."""
    ratio = pc.divide(revalued.cast(pa.float64()), booked.cast(pa.float64()))
    return pc.and_(pc.greater(ratio, -2), pc.less(ratio, -0.5)).fill_null(False)


def _closing(on: str | date, home: Unit, options: Options) -> tuple[date, Basis]:
    """A period closes at the rate that `fxflow table` gives it."""
    viewpoint = viewpoint_of(options)
    if not days.PERIOD.fullmatch(str(on).strip().upper()):
        return days.parse_day(on, "--on"), Basis(home.currency, viewpoint=viewpoint)
    period = days.parse_period(str(on), options.get("fiscal_year_start", 1))
    basis = Basis(home.currency, "closing", period.length, period.year_starts, viewpoint)
    return period.window.end, basis


def _reversal_day(given: str | date | None, on: date) -> date | None:
    if on.year > days.LAST_YEAR:
        raise InputError(f"--on {on} is in the future. Give the last day of the period.")
    if given is None:
        return (on.replace(day=1) + 31 * days.DAY).replace(day=1)
    if given == "never":
        return None
    if (day := days.parse_day(given, "--reverse-on")) <= on:
        raise InputError(f"--reverse-on {day} is not after {on}. Give a later day, or never.")
    return day


def _journal(options: Options, data: Data, output: Output | None) -> Journal | None:
    if (given := options.get("journal")) is None:
        return None
    format_of(path := Path(given))
    for file, name in ((data, "input"), (output, "output")):
        if is_same_file(file, path):
            raise InputError(f"{path} is the {name} file. Give the journal another name.")
    gain, loss = options.get("gain_account"), options.get("loss_account")
    return Journal(path, gain or GAIN_ACCOUNT, loss or LOSS_ACCOUNT)
