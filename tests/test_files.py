"""The shared reader: any table, as people save it."""

import csv
import io
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fxflow.errors import InputError
from fxflow.files import delimited, limits, spool
from fxflow.files.dates import date_column
from fxflow.files.numbers import number_column
from fxflow.files.reading import read_table
from fxflow.files.table import distinct_names
from fxflow.files.typed import read_arrow


def read(content, **options):
    Path("file.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(Path("file.csv"), **options)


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


def numbers(*cells, decimal=None):
    table = read_arrow(pa.table({"amount": cells}))
    found = number_column(table, 0, decimal).read(next(table.column(0)))
    return [text and Decimal(text) for text in found.text.to_pylist()]


def dates(*cells, order=None, read="days"):
    table = read_arrow(pa.table({"date": cells}))
    found = getattr(date_column(table, 0, order), read)(next(table.column(0)))
    return found if read == "moments" else found.to_pylist()


def test_rows_keep_their_numbers_past_a_title_and_blank_lines():
    table = read("Report, March\n\nid;amount;amount;\n1;2,5;3;x\n\n;;;\n0042;;5;\n")
    assert (table.header, table.header_row) == (["id", "amount", "amount", ""], 3)
    assert rows(table) == {4: ["1", "2,5", "3", "x"], 7: ["0042", "", "5", ""]}
    assert distinct_names(table.header) == ["id", "amount", "amount_2", "column_4"]


def test_ragged_rows_and_line_breaks_lose_no_cell():
    table = read('a,b\n1\n"x\ny",2,3\n4,5\n6,7')
    assert table.header == ["a", "b", ""]
    assert list(rows(table).items())[:2] == [(2, ["1", None, None]), (3, ["x\ny", "2", "3"])]


def test_a_big_file_reads_the_same_from_disk_and_with_a_late_surprise(monkeypatch):
    monkeypatch.setattr(spool, "MEMORY_BYTES", 1000)
    monkeypatch.setattr(delimited, "CHUNK_BYTES", 4096)
    monkeypatch.setattr(delimited, "CHUNK_CELLS", 4096)
    body = "a,b\n" + "".join(f"{n},x\n" for n in range(20_000))
    for last in ("é,y", "é,y,z"):
        found = rows(read((body + last).encode("cp1252")))
        assert list(found) == list(range(2, 20_003))
        assert found[20_002] == last.split(",")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ('a,b\n1,"never closed\n2,x\n', {}, "Line 2 .* quote"),
        ('a,b\n1,"5 inch\n2,"x"\n', {}, "Line 2 .* quote"),
        ("a,b\n1,2\n", {"header_row": 9}, "--header-row"),
        ("a,b\n1,2\n", {"encoding": "nonsense"}, "--encoding"),
        ("a,b\n1,2\n".encode("utf-16-le"), {}, "--encoding"),
        ("," * limits.COLUMNS + "a\n", {}, "limit is 16,384"),
        ("a,b\n1," + "x" * 1_000_001, {}, "1,000,000 characters"),
        ("a,b\n" + "," * 10_000_001, {}, "line of over 10,000,000 characters"),
        (b"PK\x03\x04 cut short", {}, "as a workbook"),
        (b"PAR1 cut short", {}, "as Parquet"),
        (workbook(One=[["a"]]), {"worksheet": "Two"}, "--worksheet one of 'One'"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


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


@pytest.mark.parametrize(
    "text", ["(1,234.50)", "-$1,234.50", "$(1,234.50)", "1.234,50- €", "\u22121\u00a0234,5 kr",
             "CHF -1'234.50", " -1.2345E+3 ", "-\uff11234.5"]
)  # fmt: skip
def test_spellings_of_a_number(text):
    assert numbers(text) == [Decimal("-1234.5")]


@pytest.mark.parametrize(
    "text", ["12k", "12%", "12 CR", "(12", "(-12)", "--12", "1,2,3", "12 34", "100¹", "NaN", "-"]
)
def test_what_is_not_plainly_a_number_is_not_one(text):
    assert numbers(text, "1.5") == [None, Decimal("1.5")]


def test_one_cell_or_the_option_settles_a_whole_column():
    assert numbers("1,234", "5,5")[0] == numbers("1,234", decimal=",")[0] == Decimal("1.234")
    assert numbers("1,234", "5.5")[0] == 1234
    assert dates("03/04/2024", "13/04/2024")[0] == date(2024, 4, 3)
    assert dates("03/04/2024", order="mdy") == [date(2024, 3, 4)]


@pytest.mark.parametrize(
    ("column", "cells", "message"),
    [
        (numbers, ["5", "1,234"], "'1,234' on row 2 .* --decimal"),
        (numbers, ["1.5", "2,5"], "'1.5' on row 1 .* '2,5' on row 2 .* --decimal"),
        (dates, ["01/01/2024", "03/04/2024"], "'03/04/2024' on row 2 .* --date-order dmy"),
        (dates, ["13/04/2024", "04/13/2024"], "row 1 has the day first.* row 2 has the month"),
        (dates, ["24/03/15"], "--date-order ymd"),
    ],
)
def test_an_unclear_column_stops_and_names_the_cell_and_the_option(column, cells, message):
    with pytest.raises(InputError, match=message):
        column(*cells)


@pytest.mark.parametrize(
    "text", ["2024/3/15", "20240315", "15-Mar-24", "Friday, March 15th, 2024", "15. März 2024",
             "2024年3月15日", "45366", "1710547080", "2024-03-15T23:58:00-05:00",
             "3/15/24 11:58 PM"]
)  # fmt: skip
def test_spellings_of_a_day(text):
    assert dates(text) == [date(2024, 3, 15)]


def test_times_keep_their_zone_or_their_lack_of_one():
    cells = "2024-03-15 09:30:00-05:00", "2024-03-15T14:30Z", "2024-03-15 12:30 AM"
    assert dates(*cells, "2024-03-15 09:30 CST", read="moments") == [
        datetime(2024, 3, 15, 9, 30, tzinfo=timezone(timedelta(hours=-5))),
        datetime(2024, 3, 15, 14, 30, tzinfo=UTC),
        datetime.fromisoformat("2024-03-15 00:30"),
        None,
    ]


@pytest.mark.parametrize(
    ("fraction", "microsecond"),
    [("", 0), ("123", 123_000), ("123456", 123_456), ("123456789", 123_456), (".5", 500_000)],
)
def test_unix_time_is_read_in_any_unit(fraction, microsecond):
    moment = datetime(2024, 3, 15, 23, 58, 0, microsecond, UTC)
    assert dates(f"1710547080{fraction}", read="moments") == [moment]


entries = st.tuples(
    st.dates(date(1999, 1, 1), date(2026, 1, 1)),
    st.builds(Decimal.scaleb, st.integers(-(10**7), 10**7).map(Decimal), st.integers(-3, 0)),
    st.text("ab é€ß,;\t|\"'\n=", max_size=6),
)


@settings(max_examples=150)
@given(
    st.lists(entries, min_size=1, max_size=4),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%y/%m/%d", "%b %d, %Y"]),
    st.sampled_from([("", "."), (",", "."), ("", ","), (".", ","), ("\u00a0", ","), ("'", ".")]),
    st.sampled_from(["-{}", "({})", "{}-", "-€{}"]),
    st.sampled_from([[], [["Ledger, March"], []]]),
)
def test_any_convention_reads_back_the_same_or_is_refused(
    entries, delimiter, encoding, spelling, marks, negative, title
):
    def written(amount):
        digits = f"{abs(amount):,f}".translate({ord(","): marks[0], ord("."): marks[1]})
        return negative.format(digits) if amount < 0 else digits

    cells = [[f"{day:{spelling}}", written(amount), memo] for day, amount, memo in entries]
    writer = csv.writer(text := io.StringIO(), delimiter=delimiter)
    writer.writerows([*title, ["day", "amount", "memo"], *cells])
    table = read(text.getvalue().encode(encoding))
    assert list(rows(table).values()) == cells

    refusal = "no other cell settles it"
    try:
        days = date_column(table, 0).days(next(table.column(0))).to_pylist()
        amounts = number_column(table, 1).read(next(table.column(1))).text.to_pylist()
    except InputError as error:
        refusal = str(error)
    else:
        assert list(zip(days, map(Decimal, amounts), strict=True)) == [e[:2] for e in entries]
    assert "no other cell settles it" in refusal
