import sys
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from fxflow import ledgers as job
from fxflow.cli.messages import say
from fxflow.cli.options import KnownAt


def convert(
    file: Path,
    /,
    *,
    to: str,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    rate: Literal["spot", "average", "closing"] = "spot",
    by: Literal["month", "quarter", "year"] = "month",
    fiscal_year_start: int = 1,
    as_known_at: KnownAt = None,
    from_currency: Annotated[str | None, Parameter(name="--from")] = None,
    date_column: str | None = None,
    amount_column: str | None = None,
    currency_column: str | None = None,
    date_order: Literal["dmy", "mdy", "ymd"] | None = None,
    decimal: Literal[".", ","] | None = None,
    header_row: int | None = None,
    worksheet: str | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
) -> int:
    """Convert the amounts in a CSV, xlsx or Parquet file to one currency.

    Example: `fxflow convert ledger.csv --to USD -o ledger-usd.xlsx`

    Args:
        file: A table with a date, an amount and a currency in each row.
        to: The currency to convert to.
        output: A .csv, .xlsx or .parquet file to write. Without it, CSV is printed.
        rate: The rate of each row's day, or the average or closing rate of its period.
        by: The length of that period.
        fiscal_year_start: The month, 1 to 12, in which your year starts.
        from_currency: The currency of every row, for a file with no such column.
        date_column: The name or number of the column of dates.
        amount_column: The name or number of the column of amounts.
        currency_column: The name or number of the column of currencies.
        date_order: How to read 03/04/2024, where the file does not show it.
        decimal: The decimal mark, where the file does not show it.
        header_row: The number of the row that names the columns.
        worksheet: The name of the sheet to read.
        encoding: For text that is not UTF-8, UTF-16 or Windows-1252, such as cp1251.
        delimiter: What separates the cells, such as ; or tab.
    """
    summary = job.convert(
        file,
        to,
        output=output or sys.stdout.buffer,
        rate=rate,
        by=by,
        fiscal_year_start=fiscal_year_start,
        as_known_at=as_known_at,
        from_currency=from_currency,
        date_column=date_column,
        amount_column=amount_column,
        currency_column=currency_column,
        date_order=date_order,
        decimal=decimal,
        header_row=header_row,
        worksheet=worksheet,
        encoding=encoding,
        delimiter=delimiter,
    )
    where = f" into {output}" if output else ""
    done, columns = summary.rows - summary.problems, ", ".join(map(repr, summary.columns))
    say(f"Converted {done:,} of {summary.rows:,} rows{where}, from the columns {columns}.")
    if summary.problems:
        say(f"The others give their reason in `problem`. The first is {summary.first_problem}")
    return 1 if summary.problems else 0
