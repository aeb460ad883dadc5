"""fxflow from Python. Settings come from the environment, as they do for the command.

Dates are `datetime.date` or text such as "2024-03-31". `as_known_at` gives the figures as they
stood at that time, and `source` names sources to use in place of the warehouse's order.
Every function raises a subclass of `fxflow.FxflowError`.
"""

import datetime
import os
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, Literal

from fxflow import days
from fxflow.currencies import parse_currency, parse_unit
from fxflow.days import Window, parse_day, parse_past_day
from fxflow.errors import InputError
from fxflow.fx.pairs import Pair, halves, parse_pair
from fxflow.fx.queries.lookup import Lookup, Rate
from fxflow.fx.store import warehouse_for
from fxflow.fx.store.replay import Viewpoint
from fxflow.settings import load_settings

if TYPE_CHECKING:
    import pyarrow as pa

    from fxflow.fx.own_rates.importing import Imported
    from fxflow.fx.queries.sources import SourceSummary

Day = datetime.date | str | None
Sources = str | Sequence[str] | None


def rate(
    base: str,
    quote: str | None = None,
    date: Day = None,
    *,
    as_known_at: Day = None,
    source: Sources = None,
) -> Rate:
    """How much of `quote` one unit of `base` buys on a day, or the latest known."""
    origin, target = map(parse_unit, (base, quote) if quote else halves(base))
    day = None if date is None else parse_past_day(date, "The date")
    found = lookup(Pair(origin.currency, target.currency), as_known_at, source).rate(day)
    return replace(found, rate=found.rate * target.per_currency / origin.per_currency)


def rates(
    pair: str,
    start: Day = None,
    end: Day = None,
    *,
    as_known_at: Day = None,
    source: Sources = None,
) -> "pa.Table":
    """A row for each calendar day that has a rate, with the fields of `Rate`."""
    return lookup(parse_pair(pair), as_known_at, source).rates(window(start, end))


def periods(
    pair: str,
    by: Literal["month", "quarter", "year"] = "month",
    start: Day = None,
    end: Day = None,
    *,
    fiscal_year_start: int = 1,
    as_known_at: Day = None,
    source: Sources = None,
) -> "pa.Table":
    """The average and closing rate of each whole period that the range touches."""
    if by not in ("month", "quarter", "year"):
        raise InputError(f"{by!r} is not a length of period. Use month, quarter or year.")
    if fiscal_year_start not in range(1, 13):
        raise InputError(f"A year cannot start in month {fiscal_year_start}. Use 1 to 12.")
    return lookup(parse_pair(pair), as_known_at, source).periods(
        window(start, end), by, fiscal_year_start
    )


def revisions(
    pair: str,
    start: Day = None,
    end: Day = None,
    *,
    as_known_at: Day = None,
    source: Sources = None,
) -> "pa.Table":
    """Each value that was revised or held, in the stored series that price the pair."""
    return lookup(parse_pair(pair), as_known_at, source).revisions(window(start, end))


def sources(currency: str | None = None) -> "list[SourceSummary]":
    """Every source, or those that have a currency, starting with the ones in the order."""
    from fxflow.fx.queries.sources import summaries

    return summaries(load_settings(), None if currency is None else parse_currency(currency))


def import_rates(
    file: str | os.PathLike[str],
    source: str,
    *,
    from_currency: str | None = None,
    to: str | None = None,
    confirm: bool = False,
    **options: Any,
) -> "Imported":
    """Stores your own rates, from a file or a Google Sheet. `options` are the command's."""
    from fxflow.files.options import ReadOptions
    from fxflow.fx.own_rates import importing
    from fxflow.fx.own_rates.entries import RateFile
    from fxflow.fx.own_rates.options import RateColumns

    reading = {f.name: options.pop(f.name) for f in fields(ReadOptions) if f.name in options}
    if unknown := options.keys() - {each.name for each in fields(RateColumns)}:
        raise InputError(f"import_rates has no option {min(unknown)!r}. See docs/own-rates.md.")
    columns = RateColumns(**{role: str(name) for role, name in options.items() if name})
    rates = RateFile(os.fspath(file), ReadOptions(**reading), columns, from_currency, to)
    return importing.import_rates(load_settings(), rates, source, confirm=confirm)


def lookup(pair: Pair, as_known_at: Day, source: Sources = None) -> Lookup:
    return Lookup(warehouse_for(load_settings()), pair, Viewpoint.of(as_known_at, source))


def window(start: Day, end: Day) -> Window:
    first = days.EARLIEST if start is None else parse_past_day(start, "The first day")
    last = days.today() if end is None else parse_day(end, "The last day")
    if first > last:
        raise InputError(f"The first day, {first}, is after the last, {last}. Swap them.")
    return Window(first, last)
