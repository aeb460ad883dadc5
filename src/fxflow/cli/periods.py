from typing import Literal

from fxflow import api
from fxflow.cli.options import First, KnownAt, Last, Sources
from fxflow.cli.output import Format, print_rows


def periods(
    pair: str,
    /,
    *,
    by: Literal["month", "quarter", "year"] = "month",
    first: First = None,
    last: Last = None,
    fiscal_year_start: int = 1,
    source: Sources = None,
    as_known_at: KnownAt = None,
    format: Format = "table",
) -> None:
    """Show a pair's average and closing rate for each period.

    Example: `fxflow periods EURUSD --by quarter --from 2024-01-01`

    Args:
        pair: Written as USDEUR, usd/eur or USD-EUR.
        by: The length of a period.
        fiscal_year_start: The month, 1 to 12, in which your year starts.
    """
    found = api.periods(
        pair,
        by,
        first,
        last,
        fiscal_year_start=fiscal_year_start,
        as_known_at=as_known_at,
        source=source,
    )
    fields = ["period", "average", "closing", "observations", "complete"]
    if fiscal_year_start != 1:  # Companies do not agree on which year FY2025 is.
        fields += ["period_start", "period_end"]
    print_rows(fields, found.to_pylist(), format)
