from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow.parquet as pq

from fxflow.db.postgres import Postgres, copy_rows, fetch
from fxflow.sheets.destinations.protocol import Dialect, StandardCatalog

if TYPE_CHECKING:
    import psycopg


class PostgresDestination:
    dialect = Dialect(
        parse="CAST({} AS jsonb)",
        microseconds="EXTRACT(EPOCH FROM {}) * 1000000",
        can_store_nul=False,
    )

    def __init__(self, server: Postgres) -> None:
        self._server = server
        self.location = server.location

    def name(self, schema: str, table: str) -> str:
        # In the case that an unquoted name has, so that people need no quotes.
        return f'"{schema}"."{table}"'.lower()

    @contextmanager
    def connect(self) -> Iterator["PostgresConnection"]:
        with self._server.transaction() as connection:
            yield PostgresConnection(connection)

    @contextmanager
    def writing(self, schema: str, table: str) -> Iterator["PostgresConnection"]:
        # Apart, since an uncommitted schema would hold up imports into its other tables.
        with self._server.transaction(lock=f"schema {schema.lower()}") as connection:
            PostgresConnection(connection).ensure_schema(schema.lower())
        with self._server.transaction(lock=self.name(schema, table)) as connection:
            yield PostgresConnection(connection)


class PostgresConnection(StandardCatalog):
    def __init__(self, connection: "psycopg.Connection[Any]") -> None:
        self._connection = connection

    def stage(self, schema: str, rows: Path) -> str:
        self.run(
            "CREATE TEMPORARY TABLE fxflow_staged "
            "(source text, imported_at timestamptz, data text, row_number bigint) ON COMMIT DROP"
        )
        with pq.ParquetFile(rows) as file:
            copy_rows(self._connection, "fxflow_staged", file.iter_batches())
        return "fxflow_staged"

    def run(self, sql: str) -> list[tuple[Any, ...]]:
        return fetch(self._connection, sql)
