import sys
from dataclasses import asdict
from typing import Annotated, Any

from cyclopts import Parameter

from fxflow.cli.ledgers import Output, aligned, report, suggesting
from fxflow.cli.messages import say
from fxflow.cli.options import Columns, KnownAt, Reading, Sources, YearStarts
from fxflow.files.options import ColumnOptions, ReadOptions
from fxflow.ledgers import translation
from fxflow.ledgers.translation import IncomeRate


def translate(
    file: str,
    /,
    *,
    from_currency: Annotated[str, Parameter(name="--from")],
    to: str,
    period: str,
    output: Output = None,
    closing_rate: str | None = None,
    average_rate: str | None = None,
    income_rate: IncomeRate = "average",
    fiscal_year_start: YearStarts = 1,
    account_column: str | None = None,
    type_column: str | None = None,
    historical_column: str | None = None,
    source: Sources = None,
    as_known_at: KnownAt = None,
    columns: Columns = ColumnOptions(),
    reading: Reading = ReadOptions(),
) -> int:
    """Translate a trial balance at closing, average and historical rates, and prove its CTA.

    Example: `fxflow translate trial-balance.csv --from EUR --to USD --period 2024-03`

    Args:
        file: A table of accounts, their types and their balances, or - for standard input.
        from_currency: The currency of the books.
        to: The group's currency.
        period: Such as 2024-03, 2024-Q1, 2024 or FY2025-Q1.
        closing_rate: Your own closing rate, in the group's currency for one unit.
        average_rate: Your own average rate.
        income_rate: The period's average, or for a year's income so far, the year's.
        account_column: The column of accounts.
        type_column: The column that says asset, liability, equity, income or expense.
        historical_column: The column of equity's amounts in the group's currency.
    """
    options: dict[str, Any] = asdict(columns) | asdict(reading)
    options |= {"closing_rate": closing_rate, "average_rate": average_rate}
    options |= {"income_rate": income_rate, "fiscal_year_start": fiscal_year_start}
    options |= {"account_column": account_column, "type_column": type_column}
    options |= {"historical_column": historical_column, "source": source}
    options |= {"as_known_at": as_known_at}
    required: dict[str, Any] = {"from_currency": from_currency, "to": to, "period": period}
    with suggesting("translate", file, {**required, "output": output, **options}):
        stream = sys.stdout.buffer
        summary = translation.translate(
            file, from_currency, to, period, output=output or stream, **options
        )
    say(report("Translated", summary, output, _proof(summary)))
    return 1 if summary.problems else 0


def _proof(summary: translation.Summary) -> list[str]:
    if summary.cta is None:
        return []
    rows = [["proof", "balance", "translated", "at closing", "adjustment"]]
    for cause in summary.proof:
        figures = cause.balance, cause.translated, cause.at_closing, cause.adjustment
        rows.append([cause.name, *(f"{each:,f}" for each in figures)])
    for name, amount in (("CTA", summary.cta), ("Rounding", summary.rounding)):
        rows.append([name, "", "", "", f"{amount:,f}"])
    return aligned(rows, "<>>>>")
