"""Brings each symbol's bars up to date."""

import logging
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise

from fxflow.bars import minutes as clock
from fxflow.bars.minutes import DEFAULT_SYMBOL, MINUTE, catch_up, parse_symbols
from fxflow.bars.store import BarStore
from fxflow.bars.yahoo import RateLimitError, UnknownSymbolError, Yahoo
from fxflow.errors import SourceError

log = logging.getLogger(__name__)


@dataclass
class BarsOutcome:
    symbol: str
    last_bar: datetime | None = None
    added: int = 0
    corrected: int = 0
    #: Breaks before or among the new bars.
    gaps: int = 0
    lost: str = ""
    error: str = ""


def sync_bars(
    yahoo: Yahoo,
    store: BarStore,
    symbols: Sequence[str],
    *,
    full: bool = False,
    replace: bool = False,
) -> list[BarsOutcome]:
    """Without symbols, all that are stored."""
    outcomes, unknown, limit = [], [], ""
    # Anyone who can write to the table can put a symbol there, so these are checked too.
    for symbol in symbols or parse_symbols(store.symbols()) or [DEFAULT_SYMBOL]:
        last = store.last_bar(symbol)
        outcome = BarsOutcome(symbol, last and last.astimezone(UTC), error=limit)
        outcomes.append(outcome)
        try:
            if not limit:
                _catch_up(yahoo, store, outcome, full=full or replace, replace=replace)
        except UnknownSymbolError as error:
            outcome.error = str(error)
            unknown.append(outcome)
        except SourceError as error:
            outcome.error = str(error)
            # The limit is on this machine, so waiting it out again for each symbol would not help.
            limit = outcome.error if isinstance(error, RateLimitError) else ""
    # A symbol that was imported or delisted would otherwise fail every run from then on.
    if not symbols and len(unknown) < len(outcomes):
        for outcome in unknown:
            log.warning("%s is stored, but was not synced. %s", outcome.symbol, outcome.error)
            outcome.error = ""
    return outcomes


def _catch_up(
    yahoo: Yahoo, store: BarStore, outcome: BarsOutcome, *, full: bool, replace: bool
) -> None:
    plan = catch_up(outcome.last_bar, clock.now(), full=full)
    if plan.lost:
        outcome.lost = "{:%Y-%m-%d %H:%M} to {:%Y-%m-%d %H:%M}".format(*plan.lost)
        log.warning("%s: Yahoo no longer has %s UTC.", outcome.symbol, outcome.lost)
    contradicted = 0
    # Oldest first, each stored before the next is asked for, so that a failure leaves no hole.
    for start, end in plan.windows:
        found = yahoo.bars(outcome.symbol, start, end)
        written = store.write_live(outcome.symbol, found, end, replace=replace)
        contradicted += written.contradicted
        outcome.added += written.added
        outcome.corrected += written.corrected
        last = outcome.last_bar
        minutes: list[datetime] = sorted(found["ts"].to_pylist())
        new = [last, *(minute for minute in minutes if minute > last)] if last else minutes
        outcome.gaps += sum(after - before > MINUTE for before, after in pairwise(new))
        outcome.last_bar = new[-1] if new else None
    if contradicted:
        log.warning(
            "%s: stored bars that Yahoo contradicts, which were kept: %d. To take Yahoo's, run "
            "`fxflow bars sync %s --replace`, with the same --into if you gave one.",
            outcome.symbol,
            contradicted,
            shlex.quote(outcome.symbol),
        )
