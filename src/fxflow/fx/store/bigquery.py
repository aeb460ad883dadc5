"""The warehouse as two BigQuery datasets, transformed by Dataform."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Self, TypeVar

from google.cloud.bigquery.table import RowIterator
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_fixed

from fxflow.errors import MissingObjectError
from fxflow.formats import KEY, marked_format, require_readable
from fxflow.fx import FORMAT_VERSION
from fxflow.fx.store.models import models
from fxflow.fx.store.protocol import Fence, Row, unfenced
from fxflow.fx.sync.batch import COLUMNS, Batch
from fxflow.gcp.account import Account
from fxflow.gcp.bigquery import BigQuery
from fxflow.gcp.calls import GoogleError
from fxflow.gcp.dataform_files import hosted_files
from fxflow.settings import Settings

if TYPE_CHECKING:
    import pyarrow as pa

    from fxflow.gcp.dataform import Dataform

log = logging.getLogger(__name__)

T = TypeVar("T")

# BigQuery can find a sheet overloaded, or may read it as it was just before the last write.
PASSING_SHEET_FAULTS = ("Sheets service overloaded", "assert_staged_as_checked: ")


class BigQueryWarehouse:
    def __init__(self, settings: Settings, account: Account) -> None:
        self._settings, self._account = settings, account
        self._bigquery = BigQuery(settings, account)
        self.datasets = {"landing": settings.landing_dataset, "commons": settings.commons_dataset}
        self.location = f"BigQuery ({account.project}.{settings.commons_dataset})"
        self.links: dict[str, str] = {}

    @cached_property
    def _dataform(self) -> "Dataform":
        from fxflow.gcp.dataform import Dataform  # Reading does without it.

        return Dataform(self._settings, self._account, "fxflow", hosted_files())

    @contextmanager
    def reading(self) -> Iterator[Self]:
        # Only commons, since that is all that a reader may have access to.
        require_readable(self.location, self._table_formats("commons").values(), FORMAT_VERSION)
        yield self

    def rows(self, sql: str, **parameters: object) -> list[Row]:
        return self._query(sql, parameters, lambda rows: [dict(row.items()) for row in rows])

    def arrow(self, sql: str, **parameters: object) -> "pa.Table":
        import pyarrow as pa

        table: pa.Table = self._query(
            sql, parameters, lambda rows: rows.to_arrow(create_bqstorage_client=False)
        )
        # Rates have 18 places, and few tools read Arrow's 256-bit decimals.
        narrow = pa.decimal128(38, 18)
        fields = [
            f.with_type(narrow) if pa.types.is_decimal256(f.type) else f for f in table.schema
        ]
        return table.cast(pa.schema(fields))

    def _query(self, sql: str, parameters: Row, read: Callable[[RowIterator], T]) -> T:
        for role, name in self.datasets.items():
            sql = sql.replace(f"{{{role}}}", f"`{self._bigquery.project}`.`{name}`")
        try:
            return self._bigquery.query(sql, parameters, read)
        except GoogleError as error:
            if error.status == 404:
                raise MissingObjectError(str(error)) from error
            raise

    def _table_formats(self, role: str) -> dict[str, int | None]:
        return {
            f"{{{role}}}.{table}": int(labels[KEY]) if KEY in labels else None
            for table, labels in self._bigquery.table_labels(self.datasets[role]).items()
        }

    def formats(self) -> dict[str, int | None]:
        formats = self._table_formats("landing") | self._table_formats("commons")
        require_readable(self.location, formats.values(), FORMAT_VERSION)
        # Functions cannot have labels, so their mark is in the description.
        for model in models():
            if model.kind == "function":
                path = model.name.format_map(self.datasets).split(".")
                if (description := self._bigquery.routine_description(*path)) is not None:
                    formats[model.name] = marked_format(description)
        return formats

    def wait_until_idle(self) -> None:
        self._dataform.wait_until_idle()

    def publish(self, batch: Batch, *, full_refresh: bool = False, fence: Fence = unfenced) -> None:
        fence()
        location = self._bigquery.ensure_datasets(*self.datasets.values())
        self._load(batch, location)
        config = {
            "default_database": self._bigquery.project,
            "default_schema": self.datasets["commons"],
            "default_location": location,
            "assertion_schema": self.datasets["landing"],
            "vars": {"landing": self.datasets["landing"], "spreadsheetId": batch.spreadsheet_id},
        }
        try:
            Retrying(
                retry=retry_if_exception(
                    lambda error: any(fault in str(error) for fault in PASSING_SHEET_FAULTS)
                ),
                wait=wait_fixed(15 * self._settings.retry_pause),
                stop=stop_after_attempt(3 if batch.spreadsheet_id else 1),
                before_sleep=lambda _: log.info("BigQuery misread the sheet. Trying again"),
                reraise=True,
            )(self._dataform.run, config, full_refresh=full_refresh, fence=fence)
        finally:
            if self._dataform.link:
                self.links["Dataform invocation"] = self._dataform.link

    def _load(self, batch: Batch, location: str) -> None:
        landing = self.datasets["landing"]
        existing = self._bigquery.table_labels(landing)

        def load(table: str, csv: bytes) -> None:
            name, rows = f"{landing}.{table}", _arrow(csv, COLUMNS[table])
            if table not in existing:
                self._bigquery.create_table(name, rows.schema, {KEY: str(FORMAT_VERSION)})
            self._bigquery.replace_rows(name, rows, location)

        tables = batch.csv_tables(with_rates=not batch.spreadsheet_id)
        with ThreadPoolExecutor(len(tables)) as pool:
            list(pool.map(load, tables, tables.values()))


def _arrow(csv: bytes, columns: dict[str, str]) -> "pa.Table":
    import pyarrow as pa
    from pyarrow.csv import ConvertOptions, read_csv

    exact = {"BIGNUMERIC": pa.decimal128(38, 18), "TIMESTAMP": pa.timestamp("us", "UTC")}
    types = exact | {"STRING": "string", "BOOL": "bool", "DATE": "date32", "INT64": "int64"}
    options = ConvertOptions(
        column_types={name: types[kind] for name, kind in columns.items()},
        null_values=[""],
        strings_can_be_null=True,
    )
    return read_csv(pa.BufferReader(csv), convert_options=options)
