from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from fxflow.bars.minutes import FIELDS
from fxflow.bars.store import Run
from fxflow.db.postgres import Postgres, copy_rows, fetch

if TYPE_CHECKING:
    import pyarrow as pa


class PostgresMarket:
    objects = (
        "SELECT relname, obj_description(oid, 'pg_class') FROM pg_class "
        "WHERE relnamespace = to_regnamespace('market')"
    )
    extras = (
        # IF NOT EXISTS would need the right to create schemas even when this one exists.
        "DO $$ BEGIN IF to_regnamespace('market') IS NULL "
        "THEN CREATE SCHEMA market; END IF; END $$;",
        "CREATE INDEX ON market.bars_1m (ts);",
    )
    # Behind a pooler the session lives on. Temporary tables get statistics only when asked.
    temporary = "CREATE TEMPORARY TABLE {name} ON COMMIT DROP AS {query}; ANALYZE {name} (ts)"

    def __init__(self, server: Postgres) -> None:
        self._server = server
        self.location = server.location

    @contextmanager
    def reading(self) -> Iterator[Run]:
        with self._server.transaction() as connection:
            yield partial(fetch, connection)

    @contextmanager
    def writing(self, bars: "pa.Table") -> Iterator[Run]:
        with self._server.transaction(lock="bars") as connection:
            prices = ", ".join(f"{name} double precision" for name in FIELDS)
            connection.execute(
                f"CREATE TEMPORARY TABLE fxflow_bars (ts timestamptz, {prices}) ON COMMIT DROP"
            )
            copy_rows(connection, "fxflow_bars", iter(bars.to_batches(100_000)))
            yield partial(fetch, connection)
