"""Leaves one rate for each pair and day, in one direction, or stops where rows disagree."""

import logging
from collections.abc import Collection, Iterable, Mapping
from datetime import date
from decimal import Decimal
from itertools import pairwise

from fxflow.errors import InputError
from fxflow.fx.own_rates.entries import Entry, stop_for
from fxflow.fx.pairs import Pair
from fxflow.listing import summary

log = logging.getLogger(__name__)

MOST_PAIRS = 2_000
#: The warehouse stores each day of each rate that is set for a period.
MOST_DAYS = 5_000_000
LOOSEST_ROUNDING = Decimal("0.02")

ByPair = Mapping[Pair, Mapping[date, Entry]]


def agreed(entries: Iterable[Entry]) -> ByPair:
    found: dict[Pair, dict[date, Entry]] = {}
    problems = []
    for entry in entries:
        first = found.setdefault(entry.pair, {}).setdefault(entry.day, entry)
        if (first.rate, first.good_through) != (entry.rate, entry.good_through):
            why = " on the last day" if first.rate == entry.rate else ""
            problems.append(f"{first} and {entry}{why}")
    for rows in found.values():
        periods = sorted(entry for entry in rows.values() if entry.through)
        problems += [
            f"{earlier}, which lasts through {earlier.through}, and {later}"
            for earlier, later in pairwise(periods)
            if later.day <= earlier.good_through and later.rate != earlier.rate
        ]
    stop_for(problems, "Some rows disagree.", "Keep one rate for each pair and day.")
    if len(found) > MOST_PAIRS:
        raise InputError(f"That is {len(found):,} pairs, and the limit is {MOST_PAIRS:,}.")
    every = (entry for rows in found.values() for entry in rows.values())
    if sum((each.through - each.day).days for each in every if each.through) > MOST_DAYS:
        raise InputError(f"These rates last over {MOST_DAYS:,} days in all. Shorten `through`.")
    return found


def one_way(found: ByPair, stored: Collection[Pair]) -> list[Entry]:
    """Otherwise a pair and its inverse could give different money."""

    def merit(pair: Pair) -> tuple[bool, int, int, Pair]:
        rows = found.get(pair, {}).values()
        digits = sum(len(each.rate.normalize().as_tuple().digits) for each in rows)
        return pair in stored, len(rows), digits, pair

    kept: list[Entry] = []
    dropped, problems = [], []
    for pair, rows in found.items():
        inverse = Pair(pair.quote, pair.base)
        if not (inverse in found or inverse in stored) or merit(pair) > merit(inverse):
            kept += rows.values()
            continue
        dropped.append(pair)
        for day, entry in rows.items():
            if (twin := found.get(inverse, {}).get(day)) is None:
                problems.append(f"{entry}: this source has the pair as {inverse}")
            elif not _are_inverses(entry, twin):
                problems.append(f"{entry} is not the inverse of {twin}")
    advice = "Write each pair one way round, or import the other under another --source."
    stop_for(problems, "A source keeps each pair in one direction.", advice)
    if dropped:
        log.warning("Left out, as the inverse of other rows: %s.", summary(dropped))
    return kept


def _are_inverses(one: Entry, other: Entry) -> bool:
    """As nearly as their digits allow."""
    rounding = sum(Decimal(10) ** int(e.rate.as_tuple().exponent) / e.rate for e in (one, other))
    is_near = abs(one.rate * other.rate - 1) <= min(rounding, LOOSEST_ROUNDING)
    return is_near and one.good_through == other.good_through
