"""Locks and unlocks a period. The lock itself is in currency_exchange_eras."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date

from fxflow import days
from fxflow.days import Period, Window
from fxflow.errors import InputError, NoRateError
from fxflow.fx.missing import Routes
from fxflow.fx.pairs import Pair
from fxflow.fx.publishers import PUBLISHERS
from fxflow.fx.queries.check import priced_runs, unpriced
from fxflow.fx.queries.locks import is_closed, locks
from fxflow.fx.queries.status import Standing, standings
from fxflow.fx.sql import sql
from fxflow.fx.store.inventory import Inventory, routes_of
from fxflow.fx.store.protocol import Reader
from fxflow.fx.store.writing import leased, publish_batch
from fxflow.fx.sync.batch import Batch, parse_reason
from fxflow.listing import summary
from fxflow.settings import Settings

MOST_REASONS = 20

#: A pair, and what stands in its way.
Obstacle = tuple[Pair, str]


def close(settings: Settings, period: Period) -> bool:
    """False if it was closed already."""
    window = period.window
    if window.end > days.today():
        raise InputError(f"{period} runs until {window.end}. Close it once it has ended.")
    with leased(settings) as (warehouse, lease):
        tracked = standings(settings)
        with warehouse.reading() as reader:
            stored = Inventory(warehouse, reader)
            if not stored.coverage():
                raise NoRateError(
                    f"There are no rates in {warehouse.location} yet. Run `fxflow sync`."
                )
            if is_closed(reader, window):
                return False
            obstacles = [
                *_held(stored, window),
                *_incomplete(reader, stored, tracked, period),
                *_blocked(reader, window),
            ]
        if obstacles:
            raise NoRateError(f"{period} cannot be closed yet.\n{_listed(obstacles)}")
        publish_batch(warehouse, lease, Batch("close", period=window))
    return True


def reopen(settings: Settings, period: Period, reason: str) -> None:
    reason = parse_reason(reason)
    with leased(settings) as (warehouse, lease):
        with warehouse.reading() as reader:
            if not locks(reader, period.window):
                raise InputError(f"{period} is not closed. `fxflow status` shows what is.")
        publish_batch(warehouse, lease, Batch("reopen", period=period.window, reason=reason))


def _held(stored: Inventory, window: Window) -> Iterator[Obstacle]:
    for (_, pair), holds in stored.holds().items():
        for day in (hold.day for hold in holds if hold.event == "held" and hold.day in window):
            accept = f"fxflow accept {pair} --date {day}"
            yield pair, f"a value is held on {day}. Sync again, or publish it with `{accept}`."


def _incomplete(
    reader: Reader, stored: Inventory, tracked: Sequence[Standing], period: Period
) -> Iterator[Obstacle]:
    """Of the tracked pairs, and of those that were imported for the period."""
    window, order = period.window, stored.order()
    fetched = {Pair.named(each.pair): each.covered_through for each in tracked}
    retired = {Pair.named(each.pair) for each in tracked if each.status == "retired"}
    imported = [
        pair
        for (source, pair), known in stored.coverage().items()
        if source in order and source not in PUBLISHERS and known.window.overlap(window)
    ]
    pairs = list(dict.fromkeys([*fetched, *imported]))
    routes, priced = routes_of(reader, pairs), priced_runs(reader, pairs, window)
    rows = reader.rows(
        sql("completeness"),
        pairs=",".join(map(str, pairs)),
        year_starts=period.year_starts,
        length=period.length,
        first=window.start,
    )
    complete = {Pair.named(row["pair"]) for row in rows if row["complete"]}
    found = []
    for pair in pairs:
        through = fetched.get(pair)
        is_behind = through is not None and through < window.end
        if not priced[pair] and (pair in retired or routes.is_unpublished(pair, window)):
            continue
        if pair in complete or (through and routes.legs.get(pair) and not routes.in_order(pair)):
            if is_behind:  # In a source that only --source reaches.
                found.append((pair, f"fetched only through {through}. Run `fxflow sync`."))
        else:
            found.append((pair, _why_incomplete(routes, pair, priced[pair], window)))
    if not (found or any(priced.values())):
        raise NoRateError(
            f"No tracked pair has a rate in {period}, so there is nothing to close. "
            "`fxflow status` shows the days that are covered."
        )
    return iter(found)


def _why_incomplete(routes: Routes, pair: Pair, priced: list[Window], window: Window) -> str:
    instead = "If no source has them, use `fxflow override`, or `fxflow pairs remove`."
    for lack in unpriced(priced, window.start, window.end):
        reason = routes.reason(pair, lack)
        when = f"on {lack.start}" if lack.days == 1 else f"from {lack}"
        is_cured = "Run `" in reason and not routes.is_unpublished(pair, lack)
        return f"no rate {when}: {reason}" + ("" if is_cured else f" {instead}")
    return f"no one source has a rate for every day. {instead}"


def _blocked(reader: Reader, window: Window) -> Iterator[Obstacle]:
    """A close would let a later source answer for good in place of one that is not fetched."""
    rows = reader.rows(
        sql("blocked"),
        first=window.start,
        last=window.end,
        first_month=_month(window.start),
        last_month=_month(window.end),
    )
    blocked = {Pair.named(row["pair"]): row for row in rows}
    routes = routes_of(reader, blocked) if blocked else Routes()
    behind = {}
    for pair, row in blocked.items():
        for series in routes.series(pair):
            known = routes.coverage[series].window
            if row["last_day"] > known.end or row["first_day"] < known.start:
                behind[series] = known
    for (source, pair), known in behind.items():
        sync = f"`fxflow sync --source {source} --pairs {pair}`"
        if source not in PUBLISHERS:
            cure = "Import the rest with `fxflow import-rates`"
        elif known.start > window.start:
            cure = f"Run `fxflow pairs add {pair} --start-date {window.start}`, then {sync}"
        else:
            cure = f"Run {sync}"
        yield pair, f"{source} is fetched only for {known}, and a later source waits on it. {cure}."
    if blocked and not behind:
        yield min(blocked), "a source earlier in the order is not fetched. Run `fxflow sync`."


def _month(day: date) -> int:
    return day.year * 12 + day.month - 1


def _listed(obstacles: Sequence[Obstacle]) -> str:
    """Pairs that have the same trouble share a line, and the command that cures it."""
    alike = defaultdict(list)
    for pair, why in obstacles:
        can_share = "pairs add" not in why and "accept" not in why
        alike[why.replace(f"--pairs {pair}", "--pairs {}") if can_share else why].append(pair)
    lines = [
        f"  {summary(pairs)}: {why.replace('{}', ','.join(map(str, pairs)))}"
        for why, pairs in alike.items()
    ]
    if more := lines[MOST_REASONS:]:
        lines[MOST_REASONS:] = [f"  And {len(more):,} more, which `fxflow check` lists."]
    return "\n".join(lines)
