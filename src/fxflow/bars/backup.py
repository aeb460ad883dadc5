"""The bars in the DuckDB file, as one table."""

import pyarrow as pa
import pyarrow.compute as pc

from fxflow.bars.minutes import parse_symbol
from fxflow.bars.store import IN_DUCKDB, BarStore
from fxflow.db.duckdb import DuckDb
from fxflow.errors import InputError

BARS = "bars_1m"


def has_bars(database: DuckDb) -> bool:
    return bool(BarStore(database, IN_DUCKDB).symbols())


def archived_bars(database: DuckDb) -> dict[str, pa.Table]:
    try:
        if not has_bars(database):
            return {}
    except InputError:  # The market schema is the user's own.
        return {}
    with database.reading() as connection:
        return {BARS: connection.sql("FROM market.bars_1m ORDER BY symbol, ts").to_arrow_table()}


def restore_bars(database: DuckDb, bars: pa.Table) -> None:
    """As an import would, so this can be run again."""
    for symbol in bars["symbol"].unique():
        own = bars.filter(pc.equal(bars["symbol"], symbol)).drop_columns("symbol")
        BarStore(database, IN_DUCKDB).write_imported(parse_symbol(symbol.as_py()), own, "keep")
