"""Numbers and dates, as people write them."""

from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import pyarrow as pa
import pytest

from fxflow.errors import InputError
from fxflow.files.dates import date_column
from fxflow.files.numbers import number_column
from fxflow.files.typed import read_arrow


def numbers(*cells, decimal=None):
    table = read_arrow(pa.table({"amount": cells}))
    found = number_column(table, 0, decimal).read(next(table.column(0)))
    return [text and Decimal(text) for text in found.text.to_pylist()]


def dates(*cells, order=None, read="days"):
    table = read_arrow(pa.table({"date": cells}))
    found = getattr(date_column(table, 0, order), read)(next(table.column(0)))
    return found if read == "moments" else found.to_pylist()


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
