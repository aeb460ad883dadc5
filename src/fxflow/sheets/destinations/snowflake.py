import json
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from math import ceil
from pathlib import Path
from typing import Any
from uuid import uuid4

from pydantic import SecretStr

from fxflow.errors import InputError, WarehouseError, missing_extra
from fxflow.sheets.destinations.protocol import Dialect, StandardCatalog


class SnowflakeDestination:
    dialect = Dialect(
        parse="PARSE_JSON({})",
        timestamp="TIMESTAMP_TZ",
        microseconds="DATE_PART(EPOCH_MICROSECOND, {})",
        create_view="CREATE OR REPLACE VIEW {} COPY GRANTS AS",
    )

    def __init__(self, settings: SecretStr | None, statement_wait: float) -> None:
        """The JSON goes to the driver as it is, so key pairs and tokens work too."""
        try:
            options = dict(json.loads(settings.get_secret_value() if settings else "{}"))
        except (ValueError, TypeError):
            options = {}
        if not (options.get("account") and options.get("database")):
            raise InputError(
                "Snowflake's settings, in db.json or FXFLOW_SNOWFLAKE_JSON, must be a JSON object "
                "with account, database, user, and private_key_file or password."
            )
        self._options = {"login_timeout": 60, "network_timeout": ceil(statement_wait), **options}
        self.location = f"Snowflake ({options['account']}/{options['database']})"

    def name(self, schema: str, table: str) -> str:
        # In the case that an unquoted name has, so that people need no quotes.
        return f'"{schema}"."{table}"'.upper()

    @contextmanager
    def connect(self) -> Iterator["SnowflakeConnection"]:
        try:
            import snowflake.connector
        except ImportError:
            raise missing_extra("Snowflake", "snowflake") from None
        try:
            try:
                connection = snowflake.connector.connect(**self._options)
            except (OSError, TypeError, ValueError) as error:
                raise InputError(
                    f"Cannot use the Snowflake settings ({type(error).__name__}). Check "
                    "private_key_file and private_key_file_pwd."
                ) from None
            with connection:
                yield SnowflakeConnection(connection)
        except snowflake.connector.Error as error:
            said = " ".join(str(error).split())
            raise WarehouseError(
                f"{self.location} failed, and the table is whole: {said}"
            ) from None

    def writing(self, schema: str, table: str) -> AbstractContextManager["SnowflakeConnection"]:
        return self.connect()


class SnowflakeConnection(StandardCatalog):
    def __init__(self, connection: Any) -> None:
        self._connection = connection

    def stage(self, schema: str, rows: Path) -> str:
        self.ensure_schema(schema.upper())
        self.run(f'USE SCHEMA "{schema.upper()}"')
        staged = f"FXFLOW_STAGED_{uuid4().hex.upper()}"
        file = rows.as_posix().replace("'", r"\'")
        self.run(f"CREATE TEMPORARY STAGE {staged}")
        self.run(f"PUT 'file://{file}' @{staged} AUTO_COMPRESS = FALSE")
        self.run(
            f"CREATE TEMPORARY TABLE {staged} "
            "(source STRING, imported_at TIMESTAMP_TZ, data STRING, row_number BIGINT)"
        )
        self.run(
            f"COPY INTO {staged} FROM (SELECT $1:source::STRING, $1:imported_at::TIMESTAMP_TZ, "
            f"$1:data::STRING, $1:row_number::BIGINT FROM @{staged}) "
            "FILE_FORMAT = (TYPE = PARQUET USE_LOGICAL_TYPE = TRUE)"
        )
        return staged

    def run(self, sql: str) -> list[tuple[Any, ...]]:
        return list(self._connection.cursor().execute(sql).fetchall())

    def run_together(self, statements: Sequence[str]) -> None:
        self.run("BEGIN")
        try:
            super().run_together(statements)
        except BaseException:
            # A failed statement leaves the transaction open, and its lock held.
            with suppress(Exception):
                self.run("ROLLBACK")
            raise
        self.run("COMMIT")
