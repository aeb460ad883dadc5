"""Rates as they stood at an earlier time: the same models, run in memory over part of the log."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from typing import TYPE_CHECKING

from fxflow.fx.store.protocol import Reader, Warehouse

if TYPE_CHECKING:
    import pyarrow as pa

    from fxflow.fx.sync.batch import Batch

LOGS = ("{landing}.rate_log", "{landing}.coverage_log")
# Each leg of a route has one of the pair's two currencies in it.
KNOWN_THEN = """
WHERE loaded_at <= @known_at
  AND (STRPOS(@currencies, currency_from) > 0 OR STRPOS(@currencies, currency_to) > 0)"""


def reading(
    warehouse: Warehouse, known_at: datetime | None, currencies: Collection[str]
) -> AbstractContextManager[Reader]:
    """A reader for rates between `currencies`, as they stand or as they stood at `known_at`."""
    if known_at is None:
        return warehouse.reading()
    from fxflow.fx.sync.batch import Batch

    with warehouse.reading() as reader:
        logs = {
            log: reader.arrow(
                f"SELECT * FROM {log} {KNOWN_THEN}",
                known_at=known_at,
                currencies=",".join(currencies),
            )
            for log in LOGS
        }
    return in_memory(Batch("", [], []), logs)


@contextmanager
def in_memory(batch: "Batch", logs: "Mapping[str, pa.Table]") -> Iterator[Reader]:
    """A throwaway warehouse that starts from `logs` and publishes `batch`."""
    from fxflow.db.duckdb import connect
    from fxflow.fx.store.duckdb_session import Session

    with connect() as connection:
        session = Session(connection, {"landing": "landing", "commons": "commons"})
        session.create_datasets()
        for log, rows in logs.items():
            session.attach("copied", rows)
            session.run(f"CREATE TABLE {log} AS FROM copied")
        session.publish(batch)
        yield session
