"""A backup's file: a zip of Parquet tables and JSON, with a manifest of their checksums."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from fxflow.errors import InputError
from fxflow.files.writing import replacing
from fxflow.formats import KEY, require_readable
from fxflow.fx import FORMAT_VERSION

MANIFEST = "manifest.json"
STATE = "tracked.json"
# What zipfile, json and Arrow raise for bytes that are not what they should be.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError)
DAMAGE_TO_HEADERS = (RuntimeError, OSError)


@dataclass(frozen=True)
class Archive:
    #: By path less .parquet, such as rates/rate_log.
    tables: Mapping[str, pa.Table]
    state: Mapping[str, Any]
    made_at: str = field(default_factory=lambda: datetime.now(UTC).isoformat())

    def folder(self, name: str) -> dict[str, pa.Table]:
        return {
            path.partition("/")[2]: rows
            for path, rows in self.tables.items()
            if path.startswith(f"{name}/")
        }


def write_archive(path: Path, archive: Archive) -> None:
    if path.is_file() and path.stat().st_size and not _is_backup(path):
        raise InputError(f"{path} exists and is not a backup, so it was kept. Name another file.")
    files = {f"{name}.parquet": _parquet(rows) for name, rows in archive.tables.items()}
    files[STATE] = _json(archive.state)
    checksums = {name: sha256(content).hexdigest() for name, content in files.items()}
    manifest = {KEY: FORMAT_VERSION, "made_at": archive.made_at, "sha256": checksums}
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as zipped:
        for name, content in {MANIFEST: _json(manifest), **files}.items():
            zipped.writestr(name, content)


def read_archive(path: Path) -> Archive:
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    try:
        with file, zipfile.ZipFile(file) as zipped:
            manifest = json.loads(zipped.read(MANIFEST))
            require_readable(str(path), [manifest[KEY]], FORMAT_VERSION)
            files = {name: zipped.read(name) for name in manifest["sha256"]}
        for name, content in files.items():
            if sha256(content).hexdigest() != manifest["sha256"][name]:
                raise ValueError(f"{name} does not match its checksum")
        state = json.loads(files.pop(STATE))
        tables = {
            name.removesuffix(".parquet"): pq.ParquetFile(pa.BufferReader(content)).read()
            for name, content in files.items()
        }
        return Archive(tables, state, manifest["made_at"])
    except (*DAMAGE, *DAMAGE_TO_HEADERS) as error:
        raise InputError(
            f"{path} is damaged, or is not from `fxflow backup` ({error}). Nothing was restored. "
            "Try another copy."
        ) from None


def _is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as zipped:
            return {MANIFEST, STATE} <= set(zipped.namelist())
    except DAMAGE:
        return False


def _parquet(rows: pa.Table) -> bytes:
    pq.write_table(rows, sink := pa.BufferOutputStream(), compression="zstd")
    return bytes(sink.getvalue())


def _json(value: object) -> bytes:
    def written(other: object) -> str:  # Firestore's console stores a date as a timestamp.
        return str(other.date() if isinstance(other, datetime) else other)

    return json.dumps(value, indent=2, default=written).encode()
