"""Publishes a table of rates as a source with the user's name for it."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal, localcontext

from fxflow.days import EARLIEST, Window
from fxflow.errors import InputError
from fxflow.fx.order import is_own, order_for, parse_sources
from fxflow.fx.own_rates.agreement import agreed, one_way
from fxflow.fx.own_rates.entries import EXACT, Entry, RateFile, stop_for
from fxflow.fx.own_rates.plausibility import doubts
from fxflow.fx.pairs import Pair, names
from fxflow.fx.queries.locks import locks
from fxflow.fx.sql import sql
from fxflow.fx.store.inventory import LOGS, Inventory
from fxflow.fx.store.protocol import Reader
from fxflow.fx.store.writing import leased, publish_batch
from fxflow.fx.sync.batch import Batch
from fxflow.fx.sync.replies import Checked
from fxflow.listing import summary
from fxflow.settings import Settings

log = logging.getLogger(__name__)

#: Nothing is ever still to be fetched, so a day without a rate passes to the next source.
ALL_DAYS = Window(EARLIEST, date(2999, 12, 31))


@dataclass(frozen=True)
class Imported:
    source: str
    pairs: list[str]
    first_day: date
    #: The last day that any of the rates is good for.
    last_day: date
    added: int
    revised: int
    unchanged: int
    #: The warehouse's order of sources, which may leave this one out.
    order: tuple[str, ...]

    def __str__(self) -> str:
        counts = f"{self.added:,} added, {self.revised:,} revised, {self.unchanged:,} unchanged"
        done = (
            f"{self.source}: {counts}; {summary(self.pairs)}, {self.first_day} to {self.last_day}."
        )
        if self.source in self.order:
            return done
        return (
            f"{done}\nIt is outside the order of sources, so read it with --source {self.source}. "
            f"To put it first, set FXFLOW_SOURCE={','.join([self.source, *self.order])} and import "
            "again."
        )


def import_rates(
    settings: Settings, file: RateFile, source: str, *, confirm: bool = False
) -> Imported:
    source = _own_name(source)
    found = agreed(file.entries(settings))
    with leased(settings) as (warehouse, lease):
        with warehouse.reading() as reader:
            held = Inventory(warehouse, reader)
            recorded = held.order()
            entries = one_way(found, {s.pair for s in held.coverage() if s.source == source})
            is_empty = not held.has(*LOGS)
            changed = entries if is_empty else _changed(reader, source, entries)
            if changed and not is_empty:
                _require_open(reader, changed)
                if not confirm:
                    advice = "A rate is so much of `to` for one `from`. If these are right, add"
                    heading = "Some rates look wrong."
                    stop_for(doubts(reader, source, changed), heading, f"{advice} --confirm.")
        order, revised = order_for(settings, recorded), 0
        if changed or order != recorded:
            batch = Batch("import", list(_series(source, changed)), order, reason=file.where)
            revised = sum(each.revised for each in publish_batch(warehouse, lease, batch).values())
    if recorded and order != recorded:
        log.warning(
            "The order of sources changes from %s to %s.", *map(",".join, (recorded, order))
        )
    return Imported(
        source,
        names(dict.fromkeys(each.pair for each in entries)),
        min(each.day for each in entries),
        max(each.good_through for each in entries),
        len(changed) - revised,
        revised,
        len(entries) - len(changed),
        order,
    )


def _own_name(source: str) -> str:
    if len(given := parse_sources(source)) != 1:
        raise InputError("Give --source one name for these rates, such as budget.")
    if not is_own(name := given[0]):
        raise InputError(f"{name} is one of fxflow's sources. Use another name, as in my-{name}.")
    return name


def _changed(reader: Reader, source: str, entries: Sequence[Entry]) -> list[Entry]:
    dated = [each.day for each in entries]
    logged = {
        (row["currency_from"], row["currency_to"], row["date"], row["rate"], row["good_through"])
        for row in reader.rows(
            sql("logged_rates"), source=source, first=min(dated), last=max(dated)
        )
    }
    return [e for e in entries if (*e.pair, e.day, e.rate, e.good_through) not in logged]


def _require_open(reader: Reader, entries: Sequence[Entry]) -> None:
    closed = [lock.window for lock in locks(reader)]
    stop_for(
        [
            f"{each}: {era} is closed"
            for era in closed
            for each in entries
            if each.day <= era.end and era.start <= (each.through or each.day)
        ],
        "Some new or changed rates are for a closed period.",
        "Leave those days as they were, or open them with `fxflow reopen`.",
    )


def _series(source: str, entries: Sequence[Entry]) -> Iterator[Checked]:
    by_pair: dict[Pair, list[Entry]] = defaultdict(list)
    for each in entries:
        by_pair[each.pair].append(each)
    for pair, rows in by_pair.items():
        rates = {each.day: each.rate for each in rows}
        with localcontext(EXACT):
            total = sum(rates.values(), Decimal(0))
        yield Checked(
            source,
            pair,
            block=f"{source} {pair}",
            asked=Window(min(rates), max(rates)),
            rates=rates,
            rate_sum=total,
            covered=ALL_DAYS,
            quote=None,
            good_through={each.day: each.through for each in rows if each.through},
            is_from_start=True,
        )
