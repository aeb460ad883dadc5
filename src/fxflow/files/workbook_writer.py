"""Writes an xlsx file in which text stays text and no number loses a digit."""

import datetime
import math
import tempfile
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cache
from itertools import chain
from typing import Any, BinaryIO

import pyarrow.compute as pc
from xlsxwriter import Workbook

from fxflow.errors import InputError
from fxflow.files.cells import Cells

EXCEL_DIGITS = 15
NARROWEST, WIDEST = 7, 50
TIME_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def write_workbook(file: BinaryIO, header: Sequence[str], parts: Iterable[Sequence[Cells]]) -> None:
    first = next(parts := iter(parts))
    rows = (
        row
        for part in chain([first], parts)
        for row in zip(*(cells.values for cells in part), strict=True)
    )
    with (
        tempfile.TemporaryDirectory() as scratch,
        Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as book,
    ):
        sheet = book.add_worksheet()
        style = cache(lambda pattern: book.add_format({"num_format": pattern}))

        def write(row: int, column: int, value: Any) -> Any:
            if isinstance(value, bool):
                return sheet.write_boolean(row, column, value)
            if isinstance(value, float) and math.isfinite(value):
                return sheet.write_number(row, column, value)
            if isinstance(value, int | Decimal) and _fits_excel(Decimal(value)):
                return sheet.write_number(row, column, float(value), style(_pattern(value)))
            if type(value) in TIME_FORMATS and not getattr(value, "tzinfo", None):
                return sheet.write_datetime(row, column, value, style(TIME_FORMATS[type(value)]))
            text = str(value)
            if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter takes it for markup.
                return sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
            return sheet.write_string(row, column, text)

        sheet.freeze_panes(1, 0)
        sheet.set_row(0, None, book.add_format({"bold": True}))
        for column, (name, cells) in enumerate(zip(header, first, strict=True)):
            sheet.set_column(column, column, _width(name, cells))
        for row, values in enumerate(chain([header], rows)):
            for column, value in enumerate(values):
                if value not in (None, "") and write(row, column, value):
                    raise InputError(
                        f"Row {row + 1:,} does not fit in a workbook, which holds 1,048,576 rows, "
                        "16,384 columns and 32,767 characters a cell. Write .csv or .parquet."
                    )


def _width(name: str, cells: Cells) -> int:
    """With room to spare, since Excel shows a number that does not fit as ####."""
    longest = pc.max(pc.utf8_length(cells.text)).as_py() or 0
    return min(max(len(name), longest, NARROWEST) + 3, WIDEST)


def _fits_excel(number: Decimal) -> bool:
    return len("".join(map(str, number.as_tuple().digits)).rstrip("0")) <= EXCEL_DIGITS


def _pattern(number: int | Decimal) -> str:
    """Money shows its minor units. A rate's many places are mostly padding."""
    places = len(f"{Decimal(number):f}".partition(".")[2])
    return "General" if places > 8 else f"{0:.{places}f}"
