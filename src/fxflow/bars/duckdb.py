from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from fxflow.bars.store import Run
from fxflow.db.duckdb import DuckDb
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
        self._database = DuckDb(settings)
        self.location = self._database.location

    @contextmanager
    def reading(self) -> Iterator[Run]:
        with self._database.reading() as session:
            yield lambda sql: session.execute(sql).fetchall()

    @contextmanager
    def writing(self, bars: "pa.Table") -> Iterator[Run]:
        with self._database.writing() as session:
            session.register("fxflow_bars", bars)
            yield lambda sql: session.execute(sql).fetchall()
