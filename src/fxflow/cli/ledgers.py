"""What the commands that read a file of amounts have in common."""

import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from fxflow.errors import InputError
from fxflow.files.questions import UnsettledError
from fxflow.ledgers.annotation import Tally

Output = Annotated[
    Path | None,
    Parameter(alias="-o", help="A .csv, .xlsx or .parquet file. Without it, CSV is printed."),
]
DEFAULTS = {
    "rate": "spot",
    "by": "month",
    "fiscal_year_start": 1,
    "years_earlier": 0,
    "income_rate": "average",
}


@contextmanager
def suggesting(command: str, file: str, options: Mapping[str, Any]) -> Iterator[None]:
    """Ends a question about the file with a command line that answers it."""
    try:
        yield
    except UnsettledError as error:
        line = _command_line(command, file, {**options, **error.answers})
        raise InputError(f"{error}\nFor example:\n  {line}" if error.answers else error) from None
    sys.stdout.flush()


def report(done: str, tally: Tally, output: Path | None, figures: Sequence[str]) -> str:
    where, columns = f" into {output}" if output else "", ", ".join(map(repr, tally.columns))
    count = f"{tally.rows - tally.problems:,} of {tally.rows:,} rows"
    lines = [f"{done} {count}{where}, from the columns {columns}.", *figures]
    if tally.copied:
        lines.append(f"Subheadings and totals, copied and not {done.lower()}: {tally.copied:,}.")
    if tally.defused:
        lines.append(
            f"Cells that Excel would run as formulas, now starting with ': {tally.defused:,}."
        )
    if tally.problems:
        lines.append(
            f"The others give their reason in `problem`. The first is {tally.first_problem}"
        )
    return "\n".join(lines)


def aligned(rows: Sequence[Sequence[str]], sides: str) -> list[str]:
    """A header and its rows, or nothing if there are none. `sides` has < or > for each column."""
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    lines = (zip(row, sides, widths, strict=True) for row in rows if len(rows) > 1)
    return ["".join(f"  {cell:{side}{width}}" for cell, side, width in line) for line in lines]


def _command_line(command: str, file: str, options: Mapping[str, Any]) -> str:
    line = ["fxflow", command, file]
    for keyword, value in options.items():
        option = "--from" if keyword == "from_currency" else f"--{keyword.replace('_', '-')}"
        for each in value if isinstance(value, tuple) else [value]:
            if each not in (None, DEFAULTS.get(keyword)):
                line += [option, str(each)]
    return shlex.join(line)
