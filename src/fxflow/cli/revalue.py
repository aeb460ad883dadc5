import sys
from dataclasses import asdict
from functools import reduce
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from fxflow.cli.ledgers import Output, aligned, report, suggesting
from fxflow.cli.messages import say
from fxflow.cli.options import Columns, KnownAt, Reading, Sources, YearStarts
from fxflow.files.options import ColumnOptions, ReadOptions
from fxflow.ledgers import revaluation
from fxflow.ledgers.totals import EXACTLY


def revalue(
    file: str,
    /,
    *,
    to: str,
    on: str,
    output: Output = None,
    from_currency: Annotated[str | None, Parameter(name="--from")] = None,
    booked_column: str | None = None,
    journal: Path | None = None,
    account_column: str | None = None,
    gain_account: str | None = None,
    loss_account: str | None = None,
    reverse_on: str | None = None,
    fiscal_year_start: YearStarts = 1,
    source: Sources = None,
    as_known_at: KnownAt = None,
    columns: Columns = ColumnOptions(),
    reading: Reading = ReadOptions(),
) -> int:
    """Value open items at a closing rate, and write the journal of their unrealised gains.

    Example: `fxflow revalue open-items.csv --to USD --on 2024-03-31 --journal journal.csv`

    Args:
        file: A table of open amounts and their currencies, or - for standard input.
        to: The currency of the books.
        on: The day whose rate to use, or a period such as 2024-03 for its closing rate.
        from_currency: The currency of every row, where the file does not give it.
        booked_column: What each item was booked at. Without one, its own date prices it.
        journal: A .csv, .xlsx or .parquet file for the entries and their reversals.
        account_column: The account that holds each item.
        gain_account: The account for gains, in place of "Unrealised FX gain".
        loss_account: The account for losses, in place of "Unrealised FX loss".
        reverse_on: The day of the reversal, in place of the next month's first, or never.
    """
    options: dict[str, Any] = asdict(columns) | asdict(reading)
    options |= {"from_currency": from_currency, "booked_column": booked_column}
    options |= {"journal": journal, "account_column": account_column, "reverse_on": reverse_on}
    options |= {"gain_account": gain_account, "loss_account": loss_account}
    options |= {"fiscal_year_start": fiscal_year_start, "source": source}
    options |= {"as_known_at": as_known_at}
    with suggesting("revalue", file, {"to": to, "on": on, "output": output, **options}):
        summary = revaluation.revalue(file, to, on, output=output or sys.stdout.buffer, **options)
    say(report("Revalued", summary, output, _totals(summary)))
    if summary.journal:
        reversal = f"its reversal on {day}" if (day := summary.reversed_on) else "no reversal"
        say(f"Wrote the journal to {summary.journal}, with {reversal}.")
    return 1 if summary.problems else 0


def _totals(summary: revaluation.Summary) -> list[str]:
    sums: dict[str, list[Any]] = {
        t.currency: [t.rows, t.booked, t.revalued, t.gain] for t in summary.totals
    }
    if len(sums) > 1:
        sums["all"] = [reduce(EXACTLY.add, each) for each in zip(*sums.values(), strict=True)]
    rows = [[currency, *(f"{each:,}" for each in figures)] for currency, figures in sums.items()]
    return aligned([["currency", "rows", "booked", "revalued", "gain"], *rows], "<>>>>")
