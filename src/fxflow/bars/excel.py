"""What Excel needs in order to read the bars. It holds no password."""

from pathlib import Path
from typing import Literal

from fxflow.bars.minutes import FIELDS
from fxflow.db.postgres import Postgres
from fxflow.network import LOOPBACK

Interval = Literal["1m", "1h", "1d"]


def instructions(server: Postgres, symbol: str | None, interval: Interval, role: str) -> str:
    host = "localhost" if server.host.startswith("/") else server.host
    ssl_mode = "prefer" if host in LOOPBACK else "require"
    settings = {
        "Server": host,
        "Port": server.port,
        "Database": server.database,
        "SSLmode": ssl_mode,
    }
    connection = "".join(f"{name}={_odbc(value)};" for name, value in settings.items())
    return (
        Path(__file__)
        .with_name("excel.txt")
        .read_text()
        .format(
            connection=f"Driver={{PostgreSQL Unicode}};{connection}".replace('"', '""'),
            query=_query(symbol, interval),
            database=server.database,
            database_name=_quoted(server.database),
            role=role,
            role_name=_quoted(role),
            host=host,
            port=server.port,
            ssl_mode=ssl_mode,
        )
    )


def _query(symbol: str | None, interval: Interval) -> str:
    where = f" WHERE symbol = '{symbol}'" if symbol else ""
    if (
        symbol and interval == "1m"
    ):  # The view's 30 days and million rows are shared by all symbols.
        return (
            f"SELECT symbol, ts AT TIME ZONE 'UTC' AS ts_utc, {', '.join(FIELDS)} "
            f"FROM market.bars_1m{where} AND ts > (SELECT MAX(ts) FROM market.bars_1m{where}) "
            "- INTERVAL '720 hours' ORDER BY ts DESC"
        )
    return f"SELECT * FROM market.excel_bars_{interval}{where} ORDER BY ts_utc DESC, symbol"


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def _odbc(value: str) -> str:
    return f"{{{value.replace('}', '}}')}}}" if set(value) & set(";{}=") else value
