from typing import Literal

from prefect import flow

from fxflow.bars.minutes import parse_symbols
from fxflow.tasks.bars import fetch_bars


@flow(name="fxflow-bars", flow_run_name="bars {symbols}")
def bars(
    symbols: str | list[str] = "", into: Literal["postgresql", "duckdb"] | None = None
) -> None:
    """Brings minute bars from Yahoo up to date.

    Args:
        symbols: As Yahoo spells them, as in BTC-USD,AAPL,EURUSD=X. Without any, all that are
            stored, or at first BTC-USD.
        into: Without it, PostgreSQL if the settings name a database, else DuckDB. The address is
            never a parameter, since it holds a password.
    """
    fetch_bars(parse_symbols([symbols] if isinstance(symbols, str) else symbols), into)
