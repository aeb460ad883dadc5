"""Numbers and dates, as people write them."""

from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fxflow.errors import InputError
from fxflow.files.dates import date_column
from fxflow.files.numbers import number_column
from fxflow.files.signs import unit_meant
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
    "text",
    ["12k", "12%", "12 kg", "-12 DR", "(12", "(-12)", "--12", "1,2,3", "12 34", "100¹", "NaN"],
)
def test_what_is_not_plainly_a_number_is_not_one(text):
    assert numbers(text, "1.5") == [None, Decimal("1.5")]


def test_what_banks_write_around_a_number():
    cells = {"8.00 DR": -8, "90.00 CR": 90, "40.00+": 40, '="40.00"': 40, "\u200e-5.00": -5,
             "-": 0, " $ -   ": 0, "- €": 0, "7.00Dr": -7, "7.00 S": -7, "△500": -500,
             "3.00 USD": 3, "3.00 IDR": 3}  # fmt: skip
    assert numbers(*cells) == list(cells.values())


def test_an_option_that_the_column_contradicts_is_refused():
    with pytest.raises(InputError, match=r"'12.50' on row 2 .* use --decimal \.$"):
        numbers("1.234", "12.50", decimal=",")
    with pytest.raises(InputError, match=r"'04/13/2024' on row 2 .* Use --date-order mdy"):
        dates("04/03/2024", "04/13/2024", order="dmy")
    assert dates("13/04/2024", "04/13/2024", order="dmy") == [date(2024, 4, 13), None]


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
             "3/15/24 11:58 PM", "15 marca 2024", "15 марта 2024", "20240315;103000",
             "20240315103000", "2024-03-15;103000", "15032024", "\ufeff2024-03-15", "45366,99",
             "15 de marzo de 2024", "1710547080123456"]
)  # fmt: skip
def test_spellings_of_a_day(text):
    assert dates(text) == [date(2024, 3, 15)]


def test_the_order_of_a_date_with_no_marks_is_settled_like_any_other():
    assert dates("04032024", order="dmy") == [date(2024, 3, 4)]
    with pytest.raises(InputError, match="--date-order dmy"):
        dates("04032024")


@pytest.mark.parametrize("text", ["2024-03", "Mar 2024", "202403", "03/2024", "2024年3月"])
def test_a_month_is_a_date_only_where_months_will_do(text):
    table = read_arrow(pa.table({"period": [text]}))
    assert list(date_column(table, 0, months=True).known.values()) == [date(2024, 3, 1)]
    assert dates(text) == [None]


@given(
    st.lists(st.integers(9 * 10**8, 2 * 10**9 - 1), min_size=1), st.sampled_from(["", "000", ".5"])
)
def test_unix_times_are_read_a_day_at_a_time(seconds, fraction):
    table = read_arrow(pa.table({"time": [f"{each}{fraction}" for each in seconds]}))
    column, days = date_column(table, 0), [datetime.fromtimestamp(s, UTC).date() for s in seconds]
    assert column.days(next(table.column(0))).to_pylist() == days
    assert len(column.known) == len(set(days))


def test_currencies_by_name():
    names = {"US Dollar": "USD", "Pound Sterling": "GBP", "人民币": "CNY", "RUR": "RUB",
             "TL": "TRY", "Schweizer Franken": "CHF", "euros": "EUR", "£": "GBP"}  # fmt: skip
    assert {name: unit_meant(name).code for name in names} == names
    assert not any(map(unit_meant, ["$", "kr", "Dollar", "Peso", "Franc", "Krone", "Cash", ""]))


def test_a_nul_is_no_date():
    assert dates("\0", "\x0012") == [None, None]


def test_times_keep_their_zone_or_their_lack_of_one():
    cells = "2024-03-15 09:30:00-05:00", "2024-03-15T14:30Z", "2024-03-15 12:30 AM"
    assert dates(*cells, "20240315;103005", "2024-03-15 09:30 CST", read="moments") == [
        datetime(2024, 3, 15, 9, 30, tzinfo=timezone(timedelta(hours=-5))),
        datetime(2024, 3, 15, 14, 30, tzinfo=UTC),
        datetime.fromisoformat("2024-03-15 00:30"),
        datetime.fromisoformat("2024-03-15 10:30:05"),
        None,
    ]


@pytest.mark.parametrize(
    ("fraction", "microsecond"),
    [("", 0), ("123", 123_000), ("123456", 123_456), ("123456789", 123_456), (".5", 500_000)],
)
def test_unix_time_is_read_in_any_unit(fraction, microsecond):
    moment = datetime(2024, 3, 15, 23, 58, 0, microsecond, UTC)
    assert dates(f"1710547080{fraction}", read="moments") == [moment]
