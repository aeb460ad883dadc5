"""The warehouse as one DuckDB file, held open only while it is read or published to."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import duckdb

from fxflow.errors import MissingObjectError, WarehouseError
from fxflow.formats import marked_format, require_readable
from fxflow.fx.store.duckdb_session import Session, connect
from fxflow.fx.store.protocol import Fence, unfenced
from fxflow.settings import Settings

if TYPE_CHECKING:
    from fxflow.fx.sync.batch import Batch

log = logging.getLogger(__name__)

# How Unix, Windows and this process itself say that the file is taken.
IN_USE = (
    "Could not set lock",
    "used by another process",
    "already open",
    "different configuration",
)


class FileInUseError(WarehouseError):
    pass


class DuckDbWarehouse:
    def __init__(self, settings: Settings) -> None:
        self._file = settings.home / "warehouse.duckdb"
        self._lock_wait = settings.lock_wait
        self.location = str(self._file)
        self.links: dict[str, str] = {}
        self.datasets = {"landing": settings.landing_dataset, "commons": settings.commons_dataset}

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._session(read_only=True) as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise WarehouseError(
                f"Cannot create FXFLOW_HOME, {self._file.parent}: {error.strerror}."
            ) from None
        with self._session(read_only=False) as session:
            yield session

    def wait_until_idle(self) -> None:
        """A killed run's transaction ends with it."""

    def publish(
        self, batch: "Batch", *, full_refresh: bool = False, fence: Fence = unfenced
    ) -> None:
        with self.writing() as session:
            fence()
            session.publish(batch, full_refresh=full_refresh)

    @contextmanager
    def _session(self, *, read_only: bool) -> Iterator[Session]:
        try:
            try:
                connection = self._connect(read_only)
            except FileInUseError:
                connection = self._wait_and_connect(read_only)
            with connection:
                comments = connection.execute("SELECT comment FROM duckdb_tables()").fetchall()
                require_readable(self.location, (marked_format(text) for (text,) in comments))
                yield Session(connection, self.datasets)
        except duckdb.Error as error:
            is_missing = isinstance(error, duckdb.CatalogException)
            kind = MissingObjectError if is_missing else WarehouseError
            raise kind(f"DuckDB failed on {self._file}, which is unchanged: {error}") from error

    def _connect(self, read_only: bool) -> duckdb.DuckDBPyConnection:
        if read_only and not self._file.exists():
            return connect()
        try:
            return connect(self._file, read_only=read_only)
        except duckdb.Error as error:
            if not any(sign in str(error) for sign in IN_USE):
                raise
            raise FileInUseError(
                f"Another program has {self._file} open, and still had after "
                f"{self._lock_wait:g} s. Close it there and try again. DuckDB says: "
                + str(error).rpartition('": ')[2].partition(". ")[0]
            ) from None

    def _wait_and_connect(self, read_only: bool) -> duckdb.DuckDBPyConnection:
        # Imported here so that `fxflow rate` does not pay for it.
        from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

        log.warning(
            "Waiting up to %g s for another program to close %s", self._lock_wait, self._file
        )
        return Retrying(
            retry=retry_if_exception_type(FileInUseError),
            wait=wait_fixed(0.1),
            stop=stop_after_delay(self._lock_wait),
            reraise=True,
        )(self._connect, read_only)
