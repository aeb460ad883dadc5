"""One connection to DuckDB, which runs the models and answers queries."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, cast

import duckdb

from fxflow.errors import MissingObjectError, WarehouseError
from fxflow.formats import format_mark, marked_format
from fxflow.fx import FORMAT_VERSION
from fxflow.fx.store.models import Model, models
from fxflow.fx.store.protocol import Row

if TYPE_CHECKING:
    import pyarrow as pa

    from fxflow.fx.sync.batch import Batch

TYPES = {"BIGNUMERIC": "DECIMAL(38, 18)", "TIMESTAMP": "TIMESTAMPTZ"}
OBJECTS = """
SELECT schema_name, name, comment FROM (
  SELECT schema_name, table_name AS name, comment FROM duckdb_tables()
  UNION ALL SELECT schema_name, view_name, comment FROM duckdb_views() WHERE NOT internal
  UNION ALL SELECT schema_name, function_name, comment FROM duckdb_functions() WHERE NOT internal
)"""


class Session:
    def __init__(self, connection: duckdb.DuckDBPyConnection, datasets: dict[str, str]) -> None:
        self._connection = connection
        self._datasets = datasets

    def run(self, sql: str, **parameters: object) -> duckdb.DuckDBPyConnection:
        return self._connection.execute(self._filled(sql), parameters)

    def rows(self, sql: str, **parameters: object) -> list[Row]:
        try:
            result = self.run(sql, **parameters)
        except duckdb.CatalogException as error:
            raise MissingObjectError(str(error)) from error
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def arrow(self, sql: str, **parameters: object) -> "pa.Table":
        relation = self._connection.sql(self._filled(sql), params=parameters)
        return cast("pa.Table", relation.to_arrow_table())

    def attach(self, name: str, rows: "pa.Table") -> None:
        self._connection.register(name, rows)

    def formats(self) -> dict[str, int | None]:
        # DuckDB's names ignore letter case.
        return {
            f"{{{role}}}.{name.lower()}": marked_format(comment)
            for schema, name, comment in self.run(OBJECTS).fetchall()
            for role, dataset in self._datasets.items()
            if schema.lower() == dataset.lower()
        }

    def publish(self, batch: "Batch", *, full_refresh: bool = False) -> None:
        from fxflow.fx.sync.batch import COLUMNS

        existing = self.formats()
        self.create_datasets()
        with tempfile.TemporaryDirectory() as scratch:
            for table, content in batch.csv_tables().items():
                Path(scratch, table).write_bytes(content)
                self._load(f"{{landing}}.{table}", COLUMNS[table], Path(scratch, table))
        for model in models():
            if model.kind != "sheet":
                rebuild = full_refresh and model.kind != "log"
                self._build(model, keep_rows=model.name in existing and not rebuild)

    def create_datasets(self) -> None:
        for role in self._datasets:
            self.run(f"CREATE SCHEMA IF NOT EXISTS {{{role}}}")

    def _filled(self, sql: str) -> str:
        for role, name in self._datasets.items():
            sql = sql.replace(f"{{{role}}}", f'"{name}"')
        return sql.replace("@", "$")

    def _load(self, table: str, columns: dict[str, str], file: Path) -> None:
        self.run(
            f"CREATE OR REPLACE TABLE {table} AS "
            "FROM read_csv(@file, columns = @columns, header = true, auto_detect = false)",
            file=str(file),
            columns={name: TYPES.get(kind, kind) for name, kind in columns.items()},
        )
        mark = format_mark(FORMAT_VERSION)
        self.run(f"COMMENT ON TABLE {table} IS 'Loaded by the last sync. {mark}'")

    def _build(self, model: Model, *, keep_rows: bool) -> None:
        if model.kind == "assertion":
            if found := self.rows(f"{model.create} LIMIT 3"):
                problems = "; ".join(" ".join(map(str, row.values())) for row in found)
                raise WarehouseError(f"{model.name} failed, so nothing was published: {problems}.")
        elif model.update and keep_rows:
            self.run(model.update)
        else:
            self.run(model.create)
            self.run(model.describe)
