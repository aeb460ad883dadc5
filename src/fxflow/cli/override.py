from fxflow import api
from fxflow.cli.messages import say
from fxflow.cli.output import text


def override(
    pair: str,
    rate: str | None = None,
    /,
    *,
    date: str,
    reason: str,
    remove: bool = False,
    confirm: bool = False,
) -> None:
    """Set one day's rate for a pair and its inverse, by decision. No sync changes it.

    Example: `fxflow override EURUSD 1.0790 --date 2024-03-28 --reason "Rate of the hedge"`

    Args:
        pair: Written as USDEUR, usd/eur or USD-EUR.
        rate: How much of the second currency one unit of the first buys.
        date: The day, as YYYY-MM-DD.
        reason: Why. It is logged, with who and when.
        remove: Go back to the published rate.
        confirm: Take a rate that looks inverted or far off.
    """
    made = api.override(pair, rate, date=date, reason=reason, remove=remove, confirm=confirm)
    published = f" {made.source} has {text(made.published)}." if made.source else ""
    if remove:
        say(f"Removed the override of {made.pair} on {made.date}.{published}")
    else:
        say(f"{made.pair} is {text(made.rate)} on {made.date}, and on no other day.{published}")
