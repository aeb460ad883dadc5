"""Chooses the adapters that the settings name. Each is imported only when it is chosen."""

from functools import cache
from typing import TYPE_CHECKING

from fxflow.errors import InputError
from fxflow.settings import Settings

if TYPE_CHECKING:
    from fxflow.bars.store import BarStore
    from fxflow.bars.yahoo import Yahoo
    from fxflow.db.postgres import Postgres
    from fxflow.fx.sources.protocol import Source
    from fxflow.fx.state.protocol import Documents
    from fxflow.fx.store.protocol import Warehouse
    from fxflow.gcp.account import Account
    from fxflow.gcp.worksheet import Worksheet
    from fxflow.sheets.destinations.protocol import Destination


@cache
def account(settings: Settings) -> "Account":
    from fxflow.gcp.account import sign_in

    return sign_in(settings)


def source(settings: Settings, *, offline: bool = False) -> "Source":
    if settings.source == "ecb":
        from fxflow.fx.sources.ecb import EcbSource

        return EcbSource(settings, offline=offline)
    if offline:
        raise InputError(
            "--offline reads the ECB's history, but the source is googlefinance. Leave it out, or "
            "set FXFLOW_SOURCE=ecb."
        )
    from fxflow.fx.sources.googlefinance.source import GoogleFinanceSource

    return GoogleFinanceSource(settings, account(settings))


def warehouse(settings: Settings) -> "Warehouse":
    if settings.warehouse == "bigquery":
        from fxflow.fx.store.bigquery import BigQueryWarehouse

        return BigQueryWarehouse(settings, account(settings))
    from fxflow.fx.store.duckdb import DuckDbWarehouse

    return DuckDbWarehouse(settings)


def documents(settings: Settings) -> "Documents":
    """State follows the warehouse."""
    if settings.warehouse == "bigquery":
        from fxflow.fx.state.firestore import FirestoreDocuments

        return FirestoreDocuments(settings, account(settings))
    from fxflow.fx.state.sqlite import SqliteDocuments

    return SqliteDocuments(settings.home / "state.sqlite", settings.lock_wait)


def worksheet(settings: Settings, sheet: str, title: str | None) -> "Worksheet":
    from fxflow.gcp.sheets import Sheets
    from fxflow.gcp.worksheet import Worksheet

    return Worksheet(Sheets(settings, account(settings)), sheet, title)


def destination(settings: Settings, into: str) -> "Destination":
    if into == "duckdb":
        from fxflow.sheets.destinations.duckdb import DuckDbDestination

        return DuckDbDestination(settings)
    if into == "bigquery":
        from fxflow.sheets.destinations.bigquery import BigQueryDestination

        return BigQueryDestination(settings, account(settings))
    if into == "snowflake":
        from fxflow.sheets.destinations.snowflake import SnowflakeDestination

        return SnowflakeDestination(settings.snowflake_json, settings.statement_wait)
    from fxflow.sheets.destinations.postgres import PostgresDestination

    return PostgresDestination(postgres(settings, into, "duckdb, bigquery, snowflake"))


def yahoo(settings: Settings) -> "Yahoo":
    from fxflow.bars.yahoo import Yahoo

    return Yahoo(settings)


def bar_store(settings: Settings, into: str | None) -> "BarStore":
    from fxflow.bars.store import BarStore

    if into == "duckdb" or not (into or settings.postgres_url):
        from fxflow.bars.duckdb import DuckDbMarket

        return BarStore(DuckDbMarket(settings))
    from fxflow.bars.postgres import PostgresMarket

    return BarStore(PostgresMarket(postgres(settings, into or "postgresql", "duckdb")))


def postgres(settings: Settings, into: str, others: str) -> "Postgres":
    from fxflow.db.postgres import Postgres

    if into.startswith(("postgres://", "postgresql://")):
        return Postgres(into, settings)
    if into not in ("postgres", "postgresql"):
        # Not quoted, since it may be a mistyped address with a password in it.
        raise InputError(f"--into takes {others}, postgresql or a postgresql:// address.")
    if not settings.postgres_url:
        raise InputError("Set FXFLOW_POSTGRES_URL to the database's postgresql:// address.")
    return Postgres(settings.postgres_url.get_secret_value(), settings)
