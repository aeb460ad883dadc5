"""Files to read, and what was read from them."""

import io
from pathlib import Path

import openpyxl

from fxflow.files.options import ReadOptions
from fxflow.files.reading import read_table


def read(content, **options):
    Path("file.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(Path("file.csv"), ReadOptions(**options))


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def rows(table):
    return {
        number: cells
        for chunk in table.chunks()
        for number, *cells in zip(
            chunk.row_numbers.to_pylist(), *(c.text.to_pylist() for c in chunk.columns), strict=True
        )
    }
