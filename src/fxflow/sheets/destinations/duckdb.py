from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from fxflow.db.duckdb import DuckDb
from fxflow.errors import InputError
from fxflow.settings import Settings
from fxflow.sheets.destinations.protocol import Dialect, StandardCatalog


class DuckDbDestination:
    dialect = Dialect(parse="CAST({} AS JSON)")

    def __init__(self, settings: Settings) -> None:
        self._database = DuckDb(settings)
        self.location = self._database.location

    def name(self, schema: str, table: str) -> str:
        if schema.lower() in ("warehouse", "system", "temp"):
            raise InputError(
                f"DuckDB uses {schema!r} as a database's name. Choose another --schema."
            )
        return f'"{schema}"."{table}"'

    @contextmanager
    def connect(self) -> Iterator["DuckDbConnection"]:
        with self._database.reading() as session:
            yield DuckDbConnection(session)

    @contextmanager
    def writing(self, schema: str, table: str) -> Iterator["DuckDbConnection"]:
        with self._database.writing() as session:
            connection = DuckDbConnection(session)
            connection.ensure_schema(schema)
            yield connection


class DuckDbConnection(StandardCatalog):
    def __init__(self, session: DuckDBPyConnection) -> None:
        self._session = session

    def stage(self, schema: str, rows: Path) -> str:
        self._session.execute("SET VARIABLE staged = ?", [str(rows)])
        return "read_parquet(getvariable('staged'))"

    def run(self, sql: str) -> list[tuple[Any, ...]]:
        return self._session.execute(sql).fetchall()
