import re
from urllib.parse import urlsplit

import pytest

from tests.bars.minutes import NOON, at, bar, sql
from tests.installed import require
from tests.standins.postgres import PASSWORD, query


def test_roll_ups_and_the_originals_shape(user, yahoo, database):
    yahoo.bars["BTC-USD"] = {
        at(-1): (1, 2, 1, 2, 1),
        at(0): (3, 9, 3, 4, 2),
        at(7): (5, 6, 2, 6, 3),
    }
    user.run("bars sync")
    noon = NOON.replace(tzinfo=None)
    assert sql("SELECT * FROM market.excel_bars_1h ORDER BY ts_utc")[1] == (
        "BTC-USD",
        noon,
        3,
        9,
        2,
        6,
        5,
        2,
    )
    assert sql("SELECT * FROM market.excel_bars_1d") == [
        ("BTC-USD", noon.replace(hour=0), 1, 9, 1, 6, 6, 3)
    ]
    assert sql('SELECT * FROM market.btc_1m_data ORDER BY "timestamp"')[0] == (
        at(-1),
        1,
        2,
        1,
        2,
        1,
        0,
        0,
    )


def test_excel_reads_utc_over_odbc_with_the_printed_query_and_role(user, yahoo, postgres):
    pyodbc = require(importable_odbc(), "psqlODBC")
    yahoo.bars["BTC-USD"] = {at(0): bar(64123.1234375, 5_000_000_000)}
    administrator, postgres = postgres, plain_owner_of(postgres)
    user.run(f"bars sync --into {postgres}")
    printed = user.run(f"bars excel --symbol btc-usd --into {postgres}").out
    assert PASSWORD not in printed
    steps = re.split(r"^\d\. ", printed, flags=re.M)
    for who, address in (("an administrator", administrator), ("the bars' owner", postgres)):
        (step,) = (step for step in steps if f"as {who}" in step)
        query(address, "\n".join(re.findall(r"^(?:CREATE|GRANT) .*;$", step, re.M)))
    query(
        administrator,
        "ALTER ROLE excel_reader PASSWORD 'x'; ALTER ROLE excel_reader SET TimeZone = 'Asia/Tokyo'",
    )
    address, select = re.search(r'Odbc.Query\(\s*"(.*)",\s*"(.*)"', printed).groups()
    assert f"Port={urlsplit(postgres).port};" in address

    with pyodbc.connect(f"{address}Uid=excel_reader;Pwd=x", autocommit=True) as excel:
        first = ("BTC-USD", NOON.replace(tzinfo=None), 50, 64123.1234375, 50, 64123.1234375, 5e9)
        assert [tuple(row) for row in excel.execute(select)] == [first]
        yahoo.bars["BTC-USD"][at(1)] = bar(51)
        user.run(f"bars sync --into {postgres}")
        assert [row.close for row in excel.execute(select)] == [51, 64123.1234375]
        with pytest.raises(pyodbc.Error, match="permission denied"):
            excel.execute("DELETE FROM market.bars_1m")


def test_an_owner_who_may_not_create_roles_can_use_one_that_exists(user, yahoo, postgres):
    yahoo.bars["BTC-USD"] = {at(0): bar(51)}
    owner = plain_owner_of(postgres)
    query(postgres, 'CREATE ROLE "Ana; B"')
    user.run(f"bars sync --into {owner}")
    printed = user.run(f"bars excel --into {owner} --role", "Ana; B").out
    query(owner, "\n".join(re.findall(r"^GRANT .*;$", printed, re.M)))
    query(postgres, 'SET ROLE "Ana; B"; SELECT * FROM market.excel_bars_1m')


def plain_owner_of(url):
    name = urlsplit(url).path[1:]
    query(url, f"CREATE ROLE {name} LOGIN PASSWORD '{PASSWORD}'")
    query(url, f"ALTER DATABASE {name} OWNER TO {name}")
    return url.replace("tester", name)


def importable_odbc():
    try:
        import pyodbc
    except ImportError:  # It needs the system's driver manager.
        return None
    return "PostgreSQL Unicode" in pyodbc.drivers() and pyodbc


def test_one_symbols_query_is_not_cut_short_by_the_others(user, yahoo, postgres):
    yahoo.bars["BTC-USD"] = {at(0): bar(51)}
    user.run(f"bars sync --into {postgres}")
    query(postgres, "INSERT INTO market.bars_1m VALUES ('OLD', '2020-01-01 00:00Z', 1, 1, 1, 1, 1)")
    printed = user.run(f"bars excel --symbol OLD --into {postgres}").out
    select = re.search(r'"(SELECT .*)"', printed)[1]
    assert [row[0] for row in query(postgres, select)] == ["OLD"]
