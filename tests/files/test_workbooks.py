import io
from datetime import date
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

from fxflow.errors import InputError
from fxflow.files.numbers import number_column
from fxflow.files.reading import read_table
from tests.files.tables import read, rows, workbook


def test_a_stray_cell_in_a_far_corner_is_refused_before_it_fills_memory():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save("far.xlsx")
    with pytest.raises(InputError, match="stray cells"):
        read_table(Path("far.xlsx"))


def test_a_workbook_gives_underlying_values_in_their_own_positions():
    cells = [[], [None, "Title"], [None, "day", "rate"], [None, date(2024, 3, 4), 1.08765]]
    content = workbook(Notes=[["x"]], Data=[*cells, [None, "#N/A", "1.234,5"]])
    table = read(content, worksheet="data")
    assert table.header == ["", "day", "rate"]
    assert rows(table) == {4: [None, "2024-03-04", "1.08765"], 5: [None, "#N/A", "1.234,5"]}
    found = number_column(table, 2).read(next(table.column(2)))
    assert found.text.to_pylist() == ["1.08765", "1234.5"]


def test_numbers_have_the_15_digits_that_excel_shows():
    with xlsxwriter.Workbook("sums.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "b", "c"])
        sheet.write_formula(1, 0, "=1.15*1.5", value=1.15 * 1.5)
        sheet.write_formula(1, 1, "=0.3/0.1", value=0.3 / 0.1)
        sheet.write_formula(1, 2, "=A2-A2", value=0)
    table = read_table(Path("sums.xlsx"))
    assert rows(table) == {2: ["1.725", "3", "0"]}
    assert not table.uncalculated


def stored_as_zero():
    with xlsxwriter.Workbook(content := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["net", "gross"])
        sheet.write_row(1, 0, [10, "=A2*1.2"])
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [stored_as_zero(), workbook(A=[["net", "gross"], [10, "=A2*1.2"]])],
    ids=["0", "none"],
)
def test_a_formula_that_was_never_calculated_is_no_number(content):
    table = read(content)
    assert rows(table) == {2: ["10", "=A2*1.2"]}
    assert number_column(table, 0).read(next(table.column(0))).text.to_pylist() == ["10"]
    with pytest.raises(InputError, match=r"'gross'.* row 2 was never calculated. Open .* and save"):
        number_column(table, 1)


def test_a_sheet_needs_no_header():
    table = read(workbook(A=[[date(2024, 3, 15), -4.2], [date(2024, 3, 18), 900]]))
    assert rows(table) == {1: ["2024-03-15", "-4.2"], 2: ["2024-03-18", "900"]}
