from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from fxflow import api
from fxflow.cli.messages import say
from fxflow.cli.options import Currencies, KnownAt, Pairs, Sources, YearStarts
from fxflow.errors import InputError
from fxflow.files.writing import replacing


def report(
    *,
    period: str | None = None,
    to: str | None = None,
    output: Annotated[Path, Parameter(alias="-o")] = Path("fxflow-report.html"),
    pairs: Pairs = None,
    currencies: Currencies = None,
    fiscal_year_start: YearStarts = 1,
    source: Sources = None,
    as_known_at: KnownAt = None,
) -> None:
    """Write one HTML page, which works offline: an overview, or a period for an auditor.

    Example: `fxflow report --period 2024-03 --to USD -o march.html`

    Args:
        period: Written as 2024-03, 2024-Q1, 2024 or FY2025-Q1.
        to: The currency of the rate table. Without it, the one in most of the pairs.
        output: The file to write.
        pairs: Only these. Without it, every tracked pair.
        currencies: Only these in the rate table.
    """
    if output.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The report is a web page, so give {output} a name that ends in .html.")
    html = api.report(
        period,
        to,
        pairs=pairs,
        currencies=currencies,
        fiscal_year_start=fiscal_year_start,
        as_known_at=as_known_at,
        source=source,
    )
    with replacing(output) as file:
        file.write(html.encode())
    say(f"Wrote {output}.")
