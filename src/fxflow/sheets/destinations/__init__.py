"""Where an imported sheet goes. Each is imported only when it is chosen."""

from typing import TYPE_CHECKING

from fxflow.db.postgres import postgres_for
from fxflow.settings import Settings

if TYPE_CHECKING:
    from fxflow.sheets.destinations.protocol import Destination


def destination_for(settings: Settings, into: str) -> "Destination":
    if into == "duckdb":
        from fxflow.sheets.destinations.duckdb import DuckDbDestination

        return DuckDbDestination(settings)
    if into == "bigquery":
        from fxflow.gcp.account import sign_in
        from fxflow.sheets.destinations.bigquery import BigQueryDestination

        return BigQueryDestination(settings, sign_in(settings))
    if into == "snowflake":
        from fxflow.sheets.destinations.snowflake import SnowflakeDestination

        return SnowflakeDestination(settings.snowflake_json, settings.statement_wait)
    from fxflow.sheets.destinations.postgres import PostgresDestination

    return PostgresDestination(postgres_for(settings, into, "duckdb, bigquery, snowflake"))
