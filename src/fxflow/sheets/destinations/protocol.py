"""What an import needs from a database."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol


@dataclass(frozen=True)
class Dialect:
    """SQL that differs between databases. It is known without connecting, for a dry run."""

    #: Turns the text in `{}` into the JSON type.
    parse: str
    #: Turns the JSON in `{}` into something that `=` compares.
    comparable: str = "{}"
    create_view: str = "CREATE OR REPLACE VIEW {} AS"
    integer: str = "BIGINT"
    text: str = "TEXT"
    timestamp: str = "TIMESTAMPTZ"
    #: Turns the timestamp in `{}` into microseconds since 1970, which every driver gives exactly.
    microseconds: str = "EPOCH_US({})"
    can_store_nul: bool = True


class Connection(Protocol):
    def columns(self, schema: str, table: str) -> list[str]:
        """In lower case. There are none if the table or view does not exist."""

    def stage(self, schema: str, rows: Path) -> str:
        """Load a Parquet file in bulk, and name where it now is. The schema then exists."""

    def run(self, sql: str) -> list[tuple[Any, ...]]: ...

    def run_together(self, statements: Sequence[str]) -> None:
        """All or none. Two such runs that begin by updating the same row do not overlap."""


class Destination(Protocol):
    location: str
    dialect: Dialect

    def name(self, schema: str, table: str) -> str:
        """For SQL. Both parts have only letters, digits and underscores."""

    def connect(self) -> AbstractContextManager[Connection]:
        """For looking. It creates nothing and holds up no import."""

    def writing(self, schema: str, table: str) -> AbstractContextManager[Connection]:
        """What was staged is gone when this ends."""


class StandardCatalog:
    """For connections whose database has an information_schema."""

    def run(self, sql: str) -> list[tuple[Any, ...]]:
        raise NotImplementedError

    def run_together(self, statements: Sequence[str]) -> None:
        """For a connection that is one transaction already."""
        for statement in statements:
            self.run(statement)

    def columns(self, schema: str, table: str) -> list[str]:
        found = self.run(
            "SELECT LOWER(column_name) FROM information_schema.columns "
            f"WHERE LOWER(table_schema) = LOWER('{schema}') "
            f"AND LOWER(table_name) = LOWER('{table}') ORDER BY ordinal_position"
        )
        return [name for (name,) in found]

    def ensure_schema(self, schema: str) -> None:
        # IF NOT EXISTS would need the right to create schemas even when this one exists.
        known = "SELECT 1 FROM information_schema.schemata WHERE LOWER(schema_name) = LOWER('{}')"
        if not self.run(known.format(schema)):
            self.run(f'CREATE SCHEMA IF NOT EXISTS "{schema}"')
