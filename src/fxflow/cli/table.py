from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from fxflow import api
from fxflow.cli.messages import say
from fxflow.cli.options import Currencies, KnownAt, Sources, YearStarts
from fxflow.cli.output import Format, print_rows
from fxflow.fx.queries.table import TableRow, schema
from fxflow.fx.store.replay import Viewpoint
from fxflow.listing import summary

FIELDS = [field.name for field in fields(TableRow)]


def table(
    period: str,
    /,
    *,
    to: str,
    currencies: Currencies = None,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    fiscal_year_start: YearStarts = 1,
    source: Sources = None,
    as_known_at: KnownAt = None,
    format: Format = "table",
) -> None:
    """Show a period's average, closing and year-to-date rate for every currency.

    Example: `fxflow table 2024-03 --to USD --currencies EUR,GBP,JPY -o rates.xlsx`

    Args:
        period: Written as 2024-03, 2024-Q1, 2024 or FY2025-Q1.
        to: Each rate is so much of this currency for one unit.
        currencies: Only these.
        output: Write a .csv, .xlsx or .parquet file.
    """
    viewpoint = Viewpoint.of(as_known_at, source)
    rows = api.table_rows(period, to, currencies, fiscal_year_start, viewpoint)
    if output:
        _write(rows, output)
        say(f"Wrote {output}.")
    else:
        print_rows(FIELDS, map(_on_screen if format == "table" else vars, rows), format)
    if partial := [row.currency for row in rows if not row.complete]:
        say(f"Some days have no rate for {summary(partial)}, so those figures are not final.")


def _on_screen(row: TableRow) -> dict[str, object]:
    return vars(row) | {"change": None if row.change is None else f"{row.change:+6.2f}%"}


def _write(rows: Sequence[TableRow], path: Path) -> None:
    import pyarrow as pa

    from fxflow.files.cells import Cells
    from fxflow.files.writing import format_of, replacing, write_csv, write_parquet

    format = format_of(path)
    batch = pa.RecordBatch.from_pylist([vars(row) for row in rows], schema())
    parts = [[Cells(column) for column in batch.columns]]
    with replacing(path) as file:
        if format == "xlsx":
            from fxflow.files.workbook_writer import write_workbook

            write_workbook(file, FIELDS, parts)
        elif format == "parquet":
            write_parquet(file, FIELDS, parts)
        else:
            write_csv(file, FIELDS, parts)
