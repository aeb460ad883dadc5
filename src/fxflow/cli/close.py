from fxflow import api
from fxflow.cli.messages import say
from fxflow.cli.options import YearStarts


def close(period: str, /, *, fiscal_year_start: YearStarts = 1) -> None:
    """Lock a period, so that nothing changes its rates. Refuses one that is incomplete.

    Example: `fxflow close 2024-03`

    Args:
        period: Written as 2024-03, 2024-Q1, 2024 or FY2025-Q1.
    """
    if api.close(period, fiscal_year_start=fiscal_year_start):
        say(f"Closed {period}. Its rates will not change, and `fxflow check` shows corrections.")
    else:
        say(f"{period} is closed already.")


def reopen(period: str, /, *, reason: str, fiscal_year_start: YearStarts = 1) -> None:
    """Unlock a period, which then takes the corrections that came after its close.

    Example: `fxflow reopen 2024-03 --reason "The bank corrected its rate"`

    Args:
        period: Written as 2024-03, 2024-Q1, 2024 or FY2025-Q1.
        reason: Why. It is logged, with who and when.
    """
    api.reopen(period, reason=reason, fiscal_year_start=fiscal_year_start)
    say(f"Reopened {period}. It now has the latest rates.")
