"""Documents in a SQLite file beside the DuckDB warehouse, which stays free for readers."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from fxflow.errors import StateError
from fxflow.fx.state.protocol import Decide, Document

SCHEMA = """
CREATE TABLE IF NOT EXISTS documents (
  collection TEXT, id TEXT, fields TEXT NOT NULL, PRIMARY KEY (collection, id)
)"""
AT_PATH = "WHERE collection = ? AND id = ?"


class SqliteDocuments:
    def __init__(self, file: Path, lock_wait: float) -> None:
        self._file = file
        self._lock_wait = lock_wait

    def get(self, path: str) -> Document:
        with self._transaction() as db:
            return _read(db, path) or {}

    def collection(self, path: str) -> dict[str, Document]:
        with self._transaction() as db:
            rows = db.execute("SELECT id, fields FROM documents WHERE collection = ?", [path])
            return {name: json.loads(fields) for name, fields in rows}

    def transact(self, paths: Sequence[str], decide: Decide) -> None:
        with self._transaction("IMMEDIATE") as db:
            found = {path: fields for path in paths if (fields := _read(db, path)) is not None}
            for path, fields in decide(found).items():
                key = path.rsplit("/", 1)
                if fields is None:
                    db.execute(f"DELETE FROM documents {AT_PATH}", key)
                else:
                    merged = json.dumps((_read(db, path) or {}) | fields)
                    db.execute("REPLACE INTO documents VALUES (?, ?, ?)", [*key, merged])

    @contextmanager
    def _transaction(self, mode: str = "DEFERRED") -> Iterator[sqlite3.Connection]:
        try:
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._file, timeout=self._lock_wait)) as db, db:
                db.execute(SCHEMA)
                db.execute(f"BEGIN {mode}")
                yield db
        except (sqlite3.Error, OSError) as error:
            raise StateError(
                f"Cannot use {self._file} ({error}). Check that FXFLOW_HOME is a folder that you "
                "can write to, on a disk with free space."
            ) from error


def _read(db: sqlite3.Connection, path: str) -> Document | None:
    row = db.execute(f"SELECT fields FROM documents {AT_PATH}", path.rsplit("/", 1)).fetchone()
    return json.loads(row[0]) if row else None
