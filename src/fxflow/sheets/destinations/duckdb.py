from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from fxflow.errors import InputError
from fxflow.fx.store.duckdb import DuckDbWarehouse
from fxflow.fx.store.duckdb_session import Session
from fxflow.settings import Settings
from fxflow.sheets.destinations.protocol import Dialect, StandardCatalog


class DuckDbDestination:
    dialect = Dialect(parse="CAST({} AS JSON)")

    def __init__(self, settings: Settings) -> None:
        self._warehouse = DuckDbWarehouse(settings)
        self.location = self._warehouse.location

    def name(self, schema: str, table: str) -> str:
        if schema.lower() in ("warehouse", "system", "temp"):
            raise InputError(
                f"DuckDB uses {schema!r} as a database's name. Choose another --schema."
            )
        return f'"{schema}"."{table}"'

    @contextmanager
    def connect(self) -> Iterator["DuckDbConnection"]:
        with self._warehouse.reading() as session:
            yield DuckDbConnection(session)

    @contextmanager
    def writing(self, schema: str, table: str) -> Iterator["DuckDbConnection"]:
        with self._warehouse.writing() as session:
            session.run("BEGIN")
            connection = DuckDbConnection(session)
            connection.ensure_schema(schema)
            yield connection
            session.run("COMMIT")


class DuckDbConnection(StandardCatalog):
    def __init__(self, session: Session) -> None:
        self._session = session

    def stage(self, schema: str, rows: Path) -> str:
        self._session.run("SET VARIABLE staged = @file", file=str(rows))
        return "read_parquet(getvariable('staged'))"

    def run(self, sql: str) -> list[tuple[Any, ...]]:
        return self._session.run(sql).fetchall()
