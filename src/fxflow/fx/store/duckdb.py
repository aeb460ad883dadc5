"""The warehouse as two schemas of the DuckDB file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from fxflow.db.duckdb import DuckDb
from fxflow.fx.store.duckdb_session import DuckDbSession
from fxflow.fx.store.protocol import Fence, Replacement, Warehouse, unfenced
from fxflow.settings import Settings

if TYPE_CHECKING:
    from fxflow.fx.sync.batch import Batch


class DuckDbWarehouse(Warehouse):
    def __init__(self, settings: Settings) -> None:
        self._database = DuckDb(settings)
        super().__init__(settings, self._database.location)

    @contextmanager
    def reading_as_stored(self) -> Iterator[DuckDbSession]:
        with self._database.reading() as connection:
            yield DuckDbSession(connection, self.datasets)

    def wait_until_idle(self) -> None:
        """A killed run's transaction ends with it."""

    def publish(
        self,
        batch: "Batch",
        *,
        full_refresh: bool = False,
        fence: Fence = unfenced,
        first: Sequence[Replacement] = (),
    ) -> None:
        with self._database.writing() as connection:
            fence()
            session = DuckDbSession(connection, self.datasets)
            self.is_outdated(session)
            session.publish(batch, full_refresh=full_refresh, first=first)
