from fxflow import api
from fxflow.cli.output import Format, print_rows
from fxflow.fx.queries.sources import SourceSummary


def sources(*, currency: str | None = None, format: Format = "table") -> None:
    """List the sources in their order, with their currencies, terms and what is stored.

    The table counts currencies, and the other formats name them.

    Example: `fxflow sources --currency AED`

    Args:
        currency: Only the sources that have this currency, or once had it.
    """
    rows = [_row(each, format) for each in api.sources(currency)]
    print_rows(list(rows[0]), rows, format)


def _row(summary: SourceSummary, format: Format) -> dict[str, object]:
    row = dict(vars(summary))
    for field in ("currencies", "stored_currencies") if format != "json" else ():
        row[field] = len(row[field]) if format == "table" else " ".join(row[field])
    return row
