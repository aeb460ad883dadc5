"""The warehouse as two schemas of the DuckDB file."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection

from fxflow.db.duckdb import DuckDb
from fxflow.formats import marked_format, require_readable
from fxflow.fx import FORMAT_VERSION
from fxflow.fx.store.duckdb_session import Session
from fxflow.fx.store.protocol import Fence, unfenced
from fxflow.settings import Settings

if TYPE_CHECKING:
    from fxflow.fx.sync.batch import Batch


class DuckDbWarehouse:
    def __init__(self, settings: Settings) -> None:
        self._database = DuckDb(settings)
        self.location = self._database.location
        self.links: dict[str, str] = {}
        self.datasets = {"landing": settings.landing_dataset, "commons": settings.commons_dataset}

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._database.reading() as connection:
            yield self._session(connection)

    def wait_until_idle(self) -> None:
        """A killed run's transaction ends with it."""

    def publish(
        self, batch: "Batch", *, full_refresh: bool = False, fence: Fence = unfenced
    ) -> None:
        with self._database.writing() as connection:
            fence()
            self._session(connection).publish(batch, full_refresh=full_refresh)

    def _session(self, connection: DuckDBPyConnection) -> Session:
        comments = connection.execute("SELECT comment FROM duckdb_tables()").fetchall()
        found = (marked_format(text) for (text,) in comments)
        require_readable(self.location, found, FORMAT_VERSION)
        return Session(connection, self.datasets)
