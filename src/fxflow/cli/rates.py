from collections.abc import Sequence
from typing import Any

from fxflow import api
from fxflow.cli.messages import say
from fxflow.cli.options import First, KnownAt, Last, Sources, YearStarts
from fxflow.cli.output import Format, print_rows
from fxflow.days import DAY, Window
from fxflow.fx.pairs import parse_pair


def rate(
    base: str,
    quote: str | None = None,
    /,
    *,
    date: str | None = None,
    source: Sources = None,
    as_known_at: KnownAt = None,
    route: bool = False,
    format: Format = "table",
) -> None:
    """Show how much of QUOTE one unit of BASE buys.

    Example: `fxflow rate USD EUR --date 2024-03-28`

    Args:
        base: A currency, or a whole pair such as USDEUR.
        quote: A currency.
        date: The day, as YYYY-MM-DD. Without it, the latest known.
        route: Also show whether the rate is direct, inverse or a cross.
    """
    found = api.rate(base, quote, date, as_known_at=as_known_at, source=source)
    _show([vars(found)], ["rate", "rate_date", "source"], route, format)


def rates(
    pair: str,
    /,
    *,
    first: First = None,
    last: Last = None,
    fiscal_year_start: YearStarts = 1,
    source: Sources = None,
    as_known_at: KnownAt = None,
    revisions: bool = False,
    route: bool = False,
    format: Format = "table",
) -> None:
    """Show a pair's rate for each calendar day.

    Example: `fxflow rates USDEUR --from 2024-03-01 --to 2024-03-31 --format csv`

    Args:
        pair: Written as USDEUR, usd/eur or USD-EUR.
        revisions: Instead, show each stored value that was revised, held or overridden, and when.
        route: Also show whether each rate is direct, inverse or a cross.
    """
    window = api.window(first, last, fiscal_year_start)
    start, end = window.start if first else None, window.end if last else None
    if revisions:
        changes = api.revisions(pair, start, end, as_known_at=as_known_at, source=source)
        print_rows(changes.column_names, changes.to_pylist(), format)
        return
    found = api.rates(pair, start, end, as_known_at=as_known_at, source=source).to_pylist()
    _show(found, ["date", "rate", "rate_date", "source"], route, format)

    asked = api.window(start or found[0]["date"], end or found[-1]["date"])
    if missing := asked.days - len(found):
        have = {row["date"] for row in found}
        day = next(day for n in range(asked.days) if (day := asked.start + n * DAY) not in have)
        why = api.lookup(parse_pair(pair), as_known_at, source).why_no_rate(Window(day, day))
        say(f"Days left out: {missing:,}. {why}")


def _show(rows: Sequence[dict[str, Any]], fields: list[str], route: bool, format: Format) -> None:
    print_rows([*fields, "route"] if route else fields, rows, format)
    if rows[-1]["is_provisional"]:
        say(f"The rate for {rows[-1]['date']} is provisional: it was quoted before the day ended.")
