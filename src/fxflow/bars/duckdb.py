from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from fxflow.bars.store import Run
from fxflow.fx.store.duckdb import DuckDbWarehouse
from fxflow.settings import Settings

if TYPE_CHECKING:
    import pyarrow as pa


class DuckDbMarket:
    """The file is never open while Yahoo is asked, so a rates sync waits a moment at most."""

    objects = (
        "SELECT lower(table_name), table_comment FROM information_schema.tables "
        "WHERE lower(table_schema) = 'market'"
    )
    extras = ("CREATE SCHEMA IF NOT EXISTS market;", "")
    temporary = "CREATE OR REPLACE TEMPORARY TABLE {name} AS {query}"

    def __init__(self, settings: Settings) -> None:
        self._warehouse = DuckDbWarehouse(settings)
        self.location = self._warehouse.location

    @contextmanager
    def reading(self) -> Iterator[Run]:
        with self._warehouse.reading() as session:
            yield lambda sql: session.run(sql).fetchall()

    @contextmanager
    def writing(self, bars: "pa.Table") -> Iterator[Run]:
        with self._warehouse.writing() as session:
            session.attach("fxflow_bars", bars)
            session.run("BEGIN")
            yield lambda sql: session.run(sql).fetchall()
            session.run("COMMIT")
