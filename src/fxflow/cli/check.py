from dataclasses import fields
from decimal import Decimal
from typing import Annotated

from cyclopts import Parameter, validators

from fxflow import api
from fxflow.cli.messages import say
from fxflow.cli.options import First, Last, Pairs
from fxflow.cli.output import Format, print_rows, text
from fxflow.days import parse_past_day
from fxflow.fx.pairs import parse_pair, parse_pairs
from fxflow.fx.queries.check import Finding, findings
from fxflow.fx.sync import accept as accepting
from fxflow.settings import load_settings


def check(
    *,
    pairs: Pairs = None,
    first: First = None,
    last: Last = None,
    tolerance: Annotated[float, Parameter(validator=validators.Number(gte=0, lte=1000))] = 2,
    offline: bool = False,
    format: Format = "table",
) -> int:
    """List days with no rate, stale pairs, held values and doubtful rates. Exits 1 if any.

    Example: `fxflow check --from 2024-03-01 --to 2024-03-31`

    Args:
        pairs: Check only these.
        tolerance: How far, in percent, a GOOGLEFINANCE rate may be from the ECB's.
        offline: Compare with the ECB history that is installed with fxflow.
    """
    window = api.window(first, last)
    found = findings(
        load_settings(),
        parse_pairs(pairs or []),
        window.start if first else None,
        window.end if last else None,
        tolerance=Decimal(str(tolerance)) / 100,
        offline=offline,
    )
    if found or format != "table":
        print_rows([field.name for field in fields(Finding)], map(vars, found), format)
    say(f"Findings: {len(found):,}." if found else "No findings.")
    return int(bool(found))


def accept(pair: str, /, *, date: str | None = None) -> None:
    """Publish values that were held back as suspect. The log keeps both events.

    Example: `fxflow accept USDTRY --date 2024-03-08`

    Args:
        pair: Written as USDEUR, usd/eur or USD-EUR.
        date: Only this day's value. Without it, all that are held for the pair.
    """
    chosen = parse_pair(pair)
    day = None if date is None else parse_past_day(date, "--date")
    for hold in accepting.accept(load_settings(), chosen, day):
        say(f"Published {chosen} {text(hold.rate)} for {hold.day}.")
