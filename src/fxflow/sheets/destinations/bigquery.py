from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from fxflow.gcp.account import Account
from fxflow.gcp.bigquery import BigQuery
from fxflow.settings import Settings
from fxflow.sheets.destinations.protocol import Dialect


class BigQueryDestination:
    # The exact mode refuses some ordinary floats. Wider numbers are already written as strings.
    dialect = Dialect(
        parse="PARSE_JSON({}, wide_number_mode => 'round')",
        comparable="TO_JSON_STRING({})",
        integer="INT64",
        text="STRING",
        timestamp="TIMESTAMP",
        microseconds="UNIX_MICROS({})",
    )

    def __init__(self, settings: Settings, account: Account) -> None:
        self._bigquery = BigQuery(settings, account)
        self.location = f"BigQuery ({account.project})"

    def name(self, schema: str, table: str) -> str:
        return f"`{self._bigquery.project}.{schema}.{table}`"

    @contextmanager
    def connect(self) -> Iterator["BigQueryConnection"]:
        with ExitStack() as scratch:
            yield BigQueryConnection(self._bigquery, scratch)

    def writing(self, schema: str, table: str) -> AbstractContextManager["BigQueryConnection"]:
        return self.connect()


class BigQueryConnection:
    def __init__(self, bigquery: BigQuery, scratch: ExitStack) -> None:
        self._bigquery, self._scratch = bigquery, scratch

    def columns(self, schema: str, table: str) -> list[str]:
        return [name.lower() for name in self._bigquery.column_names(f"{schema}.{table}")]

    def stage(self, schema: str, rows: Path) -> str:
        location = self._bigquery.ensure_datasets(schema)
        staged = self._scratch.enter_context(
            self._bigquery.scratch_table(schema, pq.read_schema(rows))
        )
        self._bigquery.replace_rows(staged, rows, location)
        return f"`{self._bigquery.project}.{staged}`"

    def run(self, sql: str) -> list[tuple[Any, ...]]:
        return self._bigquery.query(sql, {}, lambda rows: [tuple(row.values()) for row in rows])

    def run_together(self, statements: Sequence[str]) -> None:
        self.run(";\n".join(["BEGIN TRANSACTION", *statements, "COMMIT TRANSACTION"]))
