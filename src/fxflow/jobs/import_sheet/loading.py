"""Puts staged rows into the table, in the same few statements on every database."""

import json
import logging
import re
from dataclasses import dataclass
from typing import Literal

from fxflow.destinations.protocol import Connection, Destination
from fxflow.errors import InputError
from fxflow.jobs.import_sheet.rows import SCHEMA, Rows

log = logging.getLogger(__name__)

Mode = Literal["replace", "append"]

# PostgreSQL cuts a name at 63 bytes, and the view's is this one with _latest.
LONGEST_NAME_BYTES = 56
# The script that this command replaces made tables with no row_number.
OUR_SHAPES = (SCHEMA.names, SCHEMA.names[:-1])


@dataclass(frozen=True)
class Loaded:
    #: replaced, created, appended or unchanged.
    change: str
    added: list[str]
    removed: list[str]


@dataclass(frozen=True)
class Target:
    destination: Destination
    schema: str
    table: str
    #: None replaces, unless that would lose appended snapshots.
    mode: Mode | None = None
    allow_empty: bool = False

    def __post_init__(self) -> None:
        for option, name in (("--schema", self.schema), ("--table", self.table)):
            if not re.fullmatch(r"\w+", name) or len(name.encode()) > LONGEST_NAME_BYTES:
                raise InputError(
                    f"{option} {name!r} cannot be a name. Use up to {LONGEST_NAME_BYTES} letters, "
                    "digits and underscores."
                )
        self._name()  # The database may have objections of its own.

    def __str__(self) -> str:
        return f"{self.schema}.{self.table} in {self.destination.location}"

    def statements(self, staged: str) -> list[str]:
        table, parsed = self._name(), self.destination.dialect.parse.format("data")
        select = f"SELECT source, imported_at, {parsed} AS data, row_number FROM {staged}"
        if self.mode != "append":
            return [
                sql.format(table=table, select=select) for sql in self.destination.dialect.replace
            ]
        view = self.destination.dialect.create_view.format(self._name("_latest"))
        return [
            f"CREATE TABLE IF NOT EXISTS {table} AS {select} LIMIT 0",
            f"{view} {self._latest()}",
            # The condition makes it safe to repeat after a lost reply.
            f"INSERT INTO {table} {select} "
            f"WHERE imported_at NOT IN (SELECT imported_at FROM {table})",
        ]

    def load(self, rows: Rows) -> Loaded:
        with self.destination.writing(self.schema, self.table) as connection:
            columns = self._our_columns(connection, "")
            if self.mode == "append":
                self._our_columns(connection, "_latest")
            before = self._keys_before(connection, rows) if columns else None
            staged = connection.stage(self.schema, rows.file)
            statements = self.statements(staged)
            change = "appended" if self.mode == "append" else "replaced" if columns else "created"
            integer = self.destination.dialect.integer
            if columns and "row_number" not in columns:
                statements.insert(0, f"ALTER TABLE {self._name()} ADD COLUMN row_number {integer}")
            elif self.mode == "append" and columns and self._is_latest(connection, staged, rows):
                statements, change = statements[:-1], "unchanged"
            for statement in statements:
                log.debug("%s;", statement)
                connection.run(statement)
        if before is None or not rows.count:
            return Loaded(change, [], [])
        added = [key for key in rows.keys if key not in before]
        return Loaded(change, added, [key for key in before if key not in rows.keys])

    def _our_columns(self, connection: Connection, suffix: str) -> list[str]:
        columns = connection.columns(self.schema, self.table + suffix)
        if columns and columns not in OUR_SHAPES:
            raise InputError(
                f"{self.schema}.{self.table}{suffix} exists in {self.destination.location}, and is "
                "not an imported sheet. Nothing was written. Choose another --table."
            )
        return columns

    def _keys_before(self, connection: Connection, rows: Rows) -> list[str] | None:
        """Those of the last import, once it is clear that this one loses nothing unasked."""
        ((snapshots,),) = connection.run(f"SELECT COUNT(DISTINCT imported_at) FROM {self._name()}")
        if not snapshots:
            return None
        if not rows.count and not self.allow_empty:
            raise InputError(
                f"The sheet has no rows, so {self} was left as it is. If that is intended, pass "
                "--allow-empty."
            )
        if self.mode is None and (
            snapshots > 1 or connection.columns(self.schema, f"{self.table}_latest")
        ):
            raise InputError(
                f"{self} holds appended snapshots, and was left as it is. Pass --mode append to "
                "add one, or --mode replace to discard them."
            )
        ((data,),) = connection.run(f"SELECT data FROM ({self._latest()}) AS latest LIMIT 1")
        return list(json.loads(data) if isinstance(data, str) else data)

    def _is_latest(self, connection: Connection, staged: str, rows: Rows) -> bool:
        dialect = self.destination.dialect
        stored, new = map(
            dialect.comparable.format, ("latest.data", dialect.parse.format("staged.data"))
        )
        ((count, same),) = connection.run(
            f"SELECT COUNT(*), COUNT(CASE WHEN {stored} = {new} THEN 1 END) "
            f"FROM ({self._latest()}) AS latest "
            f"LEFT JOIN {staged} AS staged ON staged.row_number = latest.row_number"
        )
        return not rows.count or count == same == rows.count

    def _latest(self) -> str:
        table = self._name()
        return f"SELECT * FROM {table} WHERE imported_at = (SELECT MAX(imported_at) FROM {table})"

    def _name(self, suffix: str = "") -> str:
        return self.destination.name(self.schema, self.table + suffix)
