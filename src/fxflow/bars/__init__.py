"""Minute bars from Yahoo, in PostgreSQL or DuckDB. Each is imported only when it is chosen."""

from typing import TYPE_CHECKING

from fxflow.db.postgres import postgres_for
from fxflow.settings import Settings

if TYPE_CHECKING:
    from fxflow.bars.store import BarStore


def bar_store_for(settings: Settings, into: str | None) -> "BarStore":
    from fxflow.bars.store import BarStore

    if into == "duckdb" or not (into or settings.postgres_url):
        from fxflow.bars.duckdb import DuckDbMarket

        return BarStore(DuckDbMarket(settings))
    from fxflow.bars.postgres import PostgresMarket

    return BarStore(PostgresMarket(postgres_for(settings, into or "postgresql", "duckdb")))
