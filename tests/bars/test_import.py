from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, timedelta

import openpyxl
import pytest

from fxflow.bars import bar_store_for
from fxflow.settings import Settings
from tests.bars.minutes import NOON, at, bar, stored

HEADER = "Datetime,Open,High,Low,Close,Volume\n"


def import_text(user, tmp_path, text, *options, code=0):
    (tmp_path / "bars.csv").write_text(text)
    return user.run("bars import bars.csv --symbol BTC-USD", *options, code=code).err


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (
            HEADER + "2024-03-15 07:00:00-05:00,1,4,2,3,9\n"
            "2024-03-15 12:00:00+00:00,1,4,2,3,9\n2024-03-15 12:01:00+00:00,,,,,\n",
            [],
        ),
        (
            "Price,Close,Close,High,High,Low,Low,Open,Open,Volume,Volume\n"
            "Ticker" + ",AAPL,BTC-USD" * 5 + "\nDatetime,,,,,,,,,,\n"
            "2024-03-15 12:00:00+00:00,0,3,0,4,0,2,0,1,0,9\n",
            [],
        ),
        (
            '"timestamp","open","high","low","close","volume","dividends"\n'
            "2024-03-15 08:00:00.000 -0400,1,4,2,3,9,0\n",
            [],
        ),
        ("Date,Time,Open,High,Low,Close,Volume\n2024-03-15,12:00,1,4,2,3,9\n", ["--timezone=UTC"]),
        (
            "Date;Open;High;Low;Close;Volume\n15.03.2024 13:00;1,0;4,0;2,0;3,0;9\n",
            ["--timezone=Europe/Berlin"],
        ),
        (
            "symbol,ts,open,high,low,close,volume\nETH-USD,1710504000,9,9,9,9,99\n"
            "BTC-USD,1710504000,1,4,2,3,9\n",
            [],
        ),
        (HEADER + "1710504000000000,1,4,2,3,9\n", []),
        (HEADER + "2024-03-15 12:00Z,1,4,2,3,9\n2024-03-15 12:01Z,NaN,nan,null,#N/A,NaN\n", []),
        (HEADER + "2024-03-15 12:00Z,1,4,2,3,9\n2024-03-15 12:00:17Z,5,5,5,5,0\n", []),
    ],
)
def test_exports_as_people_have_them(user, database, tmp_path, text, options):
    import_text(user, tmp_path, text, *options)
    assert stored("*") == [("BTC-USD", NOON, 1, 4, 2, 3, 9)]


def test_the_originals_workbook_needs_a_zone_and_spoils_no_stored_bar(user, yahoo, tmp_path):
    yahoo.bars["BTC-USD"] = {at(1): bar(52, 9)}
    user.run("bars sync")
    book = openpyxl.Workbook()
    book.active.append(["timestamp", "open", "high", "low", "close", "volume"])
    for minute in (0, 1):
        book.active.append([at(minute).replace(tzinfo=None), 50, 50, 50, 50, 0])
    book.save(tmp_path / "btc.xlsx")
    assert "--timezone" in user.run("bars import btc.xlsx --symbol BTC-USD", code=2).err
    user.run("bars import btc.xlsx --symbol BTC-USD --timezone UTC")
    assert stored() == [(at(0), 50, 0), (at(1), 52, 9)]


@pytest.mark.parametrize(
    ("rows", "zone", "message"),
    [
        ("2024-03-15 12:00Z,1,1,1,x,1\n", "UTC", "'x' on line 2 is not a number"),
        ("2024-03-15 12:00Z,1,1,1,1,1\nnoon,1,1,1,1,1\n", "UTC", "'noon' on line 3 is not a time"),
        ("2023-11-05 01:30,1,1,1,1,1\n", "America/New_York", "clocks changed"),
        ("2023-11-05 01:30,1,1,1,1,1\n", "Eastern", "not a time zone"),
        ("2999-01-01 00:00Z,1,1,1,1,1\n", "UTC", "in the future"),
        (
            "".join(f"2024-03-0{n},1,1,1,1,1\n" for n in range(1, 6)),
            "UTC",
            "Export one-minute bars",
        ),
        ("".join(f"2024-03-01 12:0{n}Z,1,1,1,1,1\n" for n in "0246"), "UTC", "0:02:00 apart"),
        ("", "UTC", "has no BTC-USD bars"),
    ],
)
def test_a_wrong_file_imports_nothing(user, tmp_path, home, rows, zone, message):
    assert message in import_text(user, tmp_path, HEADER + rows, f"--timezone={zone}", code=2)
    assert not home.exists()


def test_two_first_imports_at_once(tmp_path, postgres):
    (tmp_path / "bars.csv").write_text(HEADER + "2024-03-15 12:00Z,1,1,1,1,1\n")
    from fxflow.bars.export import Export

    found, store = Export(tmp_path / "bars.csv", "X").read(), bar_store_for(Settings(), postgres)
    with ThreadPoolExecutor(4) as pool:
        written = list(pool.map(lambda _: store.write_imported("X", found), range(4)))
    assert sum(each.added for each in written) == 1


def test_the_installed_command_imports_zoned_times(user, tmp_path):
    (tmp_path / "bars.csv").write_text(HEADER + "2024-03-15 13:00:00+01:00,1,4,2,3,9\n")
    said = user.start("bars import bars.csv --symbol X").communicate()[1]
    assert "They run from 2024-03-15 12:00 to 2024-03-15 12:00 UTC." in said


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["12:00Z,50,60,40,55,99", "13:00Z,1,1,1,1,1", "14:00Z,1,1,1,1,1"], "1:00:00 apart"),
        (["12:00Z,50,60,40,55,99", "12:05Z,1,1,1,1,1"], "0:05:00 apart"),
        ([",50,60,40,55,99"], "dates and no times"),
        (["12:05Z,1,1,1,1,1", "12:06Z,1,1,2,1,1"], "Line 3 of bars.csv has a high below its low"),
        (["12:05Z,1,1,1,1,-1"], "Line 2 of bars.csv has a negative volume"),
        (["12:05Z,1,1e999,1,1,1"], "'1e999' on line 2 is not a number"),
        (["12:05Z,1,1,-,1,1"], "'-' on line 2 is not a number"),
        (["12:05Z,1,NaN,1,1,1"], "'NaN' on line 2 is not a number"),
        (["12:05Z,1,1,1,1,1", "12:06Z,1,1,1,1,1", "12:05Z,2,2,2,2,2"], "Lines 2 and 4"),
        (["12:05:00Z,1,2,1,2,1", "12:05:30Z,1,2,1,2,1"], "Line 3 of bars.csv is not on a whole"),
        (["12:05:59Z,1,1,1,1,0"], "Line 2 of bars.csv is not on a whole"),
    ],
)
def test_what_is_not_a_minutes_bar_is_refused(user, database, tmp_path, rows, message):
    import_text(user, tmp_path, HEADER + "2024-03-15 12:00Z,50,51,50,51,1\n")
    text = HEADER + "".join(f"2024-03-15 {row}\n".replace(" ,", ",") for row in rows)
    assert message in import_text(user, tmp_path, text, "--timezone=UTC", code=2)
    assert stored() == [(NOON, 51, 1)]


@pytest.mark.parametrize("minute", ["00", "01"])
def test_several_symbols_under_another_heading(user, database, tmp_path, minute):
    text = (
        f"instrument,{HEADER}BTC-USD,2024-03-15 12:00Z,1,4,2,3,9\n"
        f"ETH-USD,2024-03-15 12:{minute}Z,7,7,7,7,99\n"
    )
    assert "name that column symbol" in import_text(user, tmp_path, text, code=2)
    import_text(user, tmp_path, text.replace("instrument", "symbol"))
    assert stored() == [(NOON, 3, 9)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("BTC-USD,2024-03-15 12:02Z,1,4,3,9,0", "has fewer cells"),
        ("2024-03-15 12:02Z,1,4,2,3,9,0", "has fewer cells"),
        ("BTC-USD,2024-03-15 12:02Z,1,4,2,3,1,900,0", "has more cells"),
        (",2024-03-15 12:02Z,1,4,2,3,9,0", "has no symbol"),
        ("<b>BTC-USD</b>,2024-03-15 12:02Z,1,4,2,3,9,0", "has no symbol"),
    ],
)
def test_a_row_that_may_have_slipped_is_refused(user, tmp_path, row, message):
    good = "".join(f"BTC-USD,2024-03-15 12:0{n}Z,1,4,2,3,9,0\n" for n in "01")
    text = f"Symbol,{HEADER.strip()},Dividends\n{good}{row}\n"
    assert f"Line 4 of bars.csv {message}" in import_text(user, tmp_path, text, code=2)


def test_a_volume_that_is_not_known_is_none(user, database, tmp_path):
    rows = "2024-03-15 12:00Z,1,4,2,3,NaN\n2024-03-15 12:01Z,1,4,2,3,\n"
    import_text(user, tmp_path, HEADER + rows)
    assert stored() == [(at(0), 3, 0), (at(1), 3, 0)]


def zoneless(minutes, price=100):
    rows = (
        f"{at(n - 2000):%Y-%m-%d %H:%M},{price + n},{price + n + 2},{price},{price + n + 1},"
        f"{n * 7 % 11}\n"
        for n in minutes
    )
    return HEADER + "".join(rows)


@pytest.mark.parametrize("count", [1440, 30])
def test_a_file_imported_in_another_zone_stops_or_moves_its_bars(user, database, tmp_path, count):
    text, new_york = zoneless(range(count)), "--timezone=America/New_York"
    import_text(user, tmp_path, text, "--timezone=UTC")
    before = stored()
    said = import_text(user, tmp_path, text, new_york, code=2)
    assert ("4:00:00 earlier" in said, "--replace" in said, stored()) == (True, True, before)
    import_text(user, tmp_path, text, new_york, "--replace")
    assert stored() == [(ts + timedelta(hours=4), *rest) for ts, *rest in before]
    assert f"{count:,} already there" in import_text(user, tmp_path, text, new_york)


@pytest.mark.parametrize(
    ("option", "opens"), [("--replace", [100, 501, 502, 503]), ("--keep", [100, 101, 102, 503])]
)
def test_bars_that_contradict_stored_ones_need_an_option(user, database, tmp_path, option, opens):
    import_text(user, tmp_path, zoneless([0, 1, 2]), "--timezone=UTC")
    before, other = stored(), zoneless([1, 2, 3], price=500)
    said = import_text(user, tmp_path, other, "--timezone=UTC", code=2)
    assert ("contradict stored ones: 2" in said, option in said, stored()) == (True, True, before)
    import_text(user, tmp_path, other, "--timezone=UTC", option)
    assert stored("open") == [(each,) for each in opens]


def test_a_fuller_bar_completes_a_stored_one_unless_it_may_be_an_hour(user, database, tmp_path):
    import_text(user, tmp_path, HEADER + "2024-03-15 12:00Z,50,51,50,51,1\n")
    fuller = HEADER + "2024-03-15 12:00Z,50,60,40,55,99\n"
    assert "contradict" in import_text(user, tmp_path, fuller, code=2)
    import_text(user, tmp_path, fuller + "2024-03-15 12:01Z,1,1,1,1,1\n")
    assert stored() == [(at(0), 55, 99), (at(1), 1, 1)]


def test_digits_that_a_spreadsheet_drops_contradict_nothing(user, database, tmp_path):
    row = HEADER + "2024-03-15 12:00Z,{0},{0},{0},{0},5\n"
    import_text(user, tmp_path, row.format("188.13999938964844"))
    assert "1 already there" in import_text(user, tmp_path, row.format("188.14"))


def test_bars_move_across_a_change_of_the_clocks(user, database, tmp_path):
    rows = (
        f"2024-03-{day} 09:3{n},{day},99,1,{day}.{n},5\n" for day in ("08", "11") for n in "012"
    )
    text = HEADER + "".join(rows)
    import_text(user, tmp_path, text, "--timezone=UTC")
    import_text(user, tmp_path, text, "--timezone=America/New_York", "--replace")
    assert [ts.astimezone(UTC).hour for (ts,) in stored("ts")] == [14] * 3 + [13] * 3


def test_a_file_of_other_symbols_names_them(user, tmp_path):
    text = f"Ticker,{HEADER}BTCUSD,2024-03-15 12:00Z,1,4,2,3,9\n"
    assert "holds BTCUSD, not BTC-USD" in import_text(user, tmp_path, text, code=2)
