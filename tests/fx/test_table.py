"""The rate table, and periods by name."""

import csv
from datetime import date
from decimal import Decimal

import openpyxl
import pyarrow.parquet as pq
import pytest

import fxflow
from fxflow.days import Window, parse_period


@pytest.mark.parametrize(
    ("text", "year_starts", "first", "last"),
    [
        ("2024-02", 4, "2024-02-01", "2024-02-29"),
        ("2024-q4", 1, "2024-10-01", "2024-12-31"),
        ("2024", 1, "2024-01-01", "2024-12-31"),
        ("FY2025-Q1", 4, "2024-04-01", "2024-06-30"),
        ("FY2025", 12, "2024-12-01", "2025-11-30"),
    ],
)
def test_periods_by_name(text, year_starts, first, last):
    expected = Window(date.fromisoformat(first), date.fromisoformat(last))
    assert parse_period(text, year_starts).window == expected


@pytest.mark.parametrize(
    ("text", "year_starts"),
    [("2024-13", 1), ("March", 1), ("FY2025", 1), ("2024-Q1", 4), ("FY2025-03", 4), ("0000", 1)],
)
def test_a_period_that_is_wrong_or_ambiguous_is_refused(text, year_starts):
    with pytest.raises(fxflow.InputError):
        parse_period(text, year_starts)


def test_the_table_agrees_with_periods_on_screen_and_in_files(user, ecb, market, tmp_path):
    market.today = date(2024, 4, 9)
    user.sync("--pairs EURUSD,EURJPY,EURGBP", start="2023-12-01")
    rows = user.json("table 2024-03 --to USD").rows
    assert [row["currency"] for row in rows] == ["EUR", "GBP", "JPY"]
    months = user.json("periods EURUSD GBPUSD,JPYUSD --from 2024-03 --to 2024-Q1").rows
    quarters = user.json("table 2024-Q1 --to USD").rows
    for row, month, quarter in zip(rows, months, quarters, strict=True):
        assert month["pair"] == row["currency"] + "USD"
        assert (row["average"], row["closing"]) == (month["average"], month["closing"])
        assert row["ytd_average"] == quarter["average"] == quarter["ytd_average"]
    # From 1.0826 and from 1.105 to 1.0811.
    assert (rows[0]["change"], quarters[0]["change"]) == (Decimal("-0.14"), Decimal("-2.16"))
    assert fxflow.table("2024-03", "USD").to_pylist() == rows
    assert fxflow.table("2024-03", "USD", source="ecb").to_pylist() == rows

    lines = user.run("table 2024-03 --to GBP --currencies JPY,DEM EUR").out.splitlines()
    assert [line[:3] for line in lines[1:]] == ["JPY", "DEM", "EUR"]
    lines = user.run("table 2024-03 --to JPY --currencies EUR,DEM").out.splitlines()
    assert len({line.index(".") for line in lines[1:]}) == 1

    for suffix in ("csv", "xlsx", "parquet"):
        user.run(f"table 2024-03 --to USD -o rates.{suffix}")
    assert pq.read_table("rates.parquet").to_pylist() == rows
    written = csv.DictReader((tmp_path / "rates.csv").read_text().splitlines())
    assert [Decimal(row["average"]) for row in written] == [row["average"] for row in rows]
    assert openpyxl.load_workbook("rates.xlsx").active["C2"].value == 1.0811


def test_the_table_says_what_it_lacks(user, ecb):
    assert "Run `fxflow sync`" in user.run("table 2024-02 --to USD", code=1).err
    user.sync("--pairs EURUSD")
    assert "not final" in user.run("table 2024-03 --to USD").err
    assert "--pairs GBPUSD" in user.run("table 2024-02 --to USD --currencies GBP", code=1).err
    [row] = user.json("table 2024-02 --to USD --fiscal-year-start 4").rows
    assert (row["complete"], row["ytd_average"]) == (True, None)
    assert len(user.json("rates EURUSD --from 2024-02 --to 2024-02").rows) == 29
