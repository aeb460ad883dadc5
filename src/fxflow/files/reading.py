"""Opens any table: delimited text, a workbook or Parquet."""

import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO, cast

from fxflow.errors import InputError
from fxflow.files import limits
from fxflow.files.delimited import read_delimited
from fxflow.files.header import HeaderSearch
from fxflow.files.options import ReadOptions
from fxflow.files.table import Table
from fxflow.files.typed import read_parquet

STANDARD_INPUT = Path("-")
GOOGLE_SHEET = re.compile(r"(https?://)?docs\.google\.com/.*|[\w-]{16,}")
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
PARQUET_START = b"PAR1"
OPEN_AND_SAVE = "Open it in Excel or LibreOffice, and save it as xlsx."
# What else is downloaded under the name of a table.
OTHER_FORMATS = {
    rb"<(!doctype|html|head|meta|body|table|div|style)\b|mime-version:": (
        f"a web page, whatever its name. {OPEN_AND_SAVE}"
    ),
    rb"ofxheader|<ofx|!type:|:20:": "an OFX, QIF or MT940 statement. Download the CSV instead.",
    rb"<\?xml": f"XML, whatever its name. {OPEN_AND_SAVE}",
    rb"%pdf": "a PDF document. Download the CSV or xlsx instead.",
    rb"\x1f\x8b": "compressed. Unpack it first.",
}


def is_google_sheet(where: str) -> bool:
    """Whether this is a sheet's id or address, and not a file's path."""
    return bool(GOOGLE_SHEET.fullmatch(where)) and not Path(where[:255]).exists()


def read_table(
    path: Path,
    options: ReadOptions = ReadOptions(),
    *,
    recognise: Callable[[Sequence[str]], int] = lambda row: 0,
) -> Table:
    """`recognise` counts the wanted columns that a row names, to find the header and the sheet."""
    search = HeaderSearch(options.header_row, recognise)
    name = "standard input" if path == STANDARD_INPUT else str(path)
    try:
        with _opened(path) as file:
            if file.seek(0, 2) > limits.FILE_BYTES:
                limit = f"{limits.FILE_BYTES / 1e9:g} GB"
                raise InputError(f"{name} is over the limit of {limit}. Split it.")
            file.seek(0)
            start = file.read(512)  # Exports are often named .xls or .csv whatever they hold.
            file.seek(0)
            if start.startswith(WORKBOOK_STARTS):
                from fxflow.files.workbook import read_workbook

                return read_workbook(file, name, search, options.worksheet)
            _refuse_other_formats(start, name)
            if options.worksheet is not None:
                raise InputError(f"{name} is not a workbook, so leave out --worksheet.")
            if start.startswith(PARQUET_START):
                return read_parquet(file, name)
            return read_delimited(file, name, search, options.encoding, options.delimiter)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror or error}.") from None


def _opened(path: Path) -> BinaryIO:
    """A pipe is copied first, since a table is read more than once."""
    if path != STANDARD_INPUT and not path.is_fifo():
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file. Name a CSV, xlsx or Parquet file.")
        return path.open("rb")
    copy = cast(BinaryIO, tempfile.TemporaryFile())  # noqa: SIM115
    with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as pipe:
        shutil.copyfileobj(pipe, copy)
    return copy


def _refuse_other_formats(start: bytes, name: str) -> None:
    start = start.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").lower()
    for pattern, what in OTHER_FORMATS.items():
        if re.match(pattern, start):
            raise InputError(f"{name} is {what}")
