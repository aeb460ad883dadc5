"""Writes rows as CSV, xlsx or Parquet. A file appears whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from fxflow.errors import FxflowError, InputError
from fxflow.files.cells import Array, Cells, joined, lengths, may_hold
from fxflow.files.table import distinct_names
from fxflow.files.threads import in_parallel

Parts = Iterable[Sequence[Cells]]
Writer = Callable[[BinaryIO, Sequence[str], Parts], None]


def write_csv(file: BinaryIO, header: Sequence[str], parts: Parts) -> None:
    names = [Cells(pa.array([name], pa.string())) for name in header]
    for lines in in_parallel(_csv_lines, chain([names], parts)):
        file.write(lines)


def _csv_lines(columns: Sequence[Cells]) -> memoryview:
    *cells, last = (_quoted(column.text) for column in columns)
    last = joined(last, "\n", null_handling="replace")
    lines = joined(*cells, last, between=",", null_handling="replace")
    return memoryview(lines.buffers()[2] or b"")[: pc.sum(lengths(lines)).as_py() or 0]


def _quoted(text: Array) -> Array:
    if not may_hold(text, ',"\r\n'):
        return text
    escaped = pc.replace_substring(text, '"', '""') if may_hold(text, '"') else text
    needs_quotes = pc.match_substring_regex(text, '[,"\r\n]')
    quoted: Array = pc.if_else(needs_quotes, joined('"', escaped, '"'), text)
    return quoted


def arrow_batches(header: Sequence[str], parts: Parts) -> Iterator[pa.RecordBatch]:
    names = distinct_names(header)
    return (pa.record_batch([cells.arrow for cells in part], names=names) for part in parts)


def write_parquet(file: BinaryIO, header: Sequence[str], parts: Parts) -> None:
    import pyarrow.parquet as pq

    batches = arrow_batches(header, parts)
    first = next(batches)
    with pq.ParquetWriter(file, first.schema) as writer:
        for batch in chain([first], batches):
            writer.write_batch(batch)


def writer_for(path: Path) -> Writer:
    match path.suffix.lower():
        case ".csv" | ".txt":
            return write_csv
        case ".parquet":
            return write_parquet
        case ".xlsx":
            from fxflow.files.workbook_writer import write_workbook

            return write_workbook
    raise InputError(f"Cannot tell which format {path} is. End it in .csv, .xlsx or .parquet.")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A draft that takes the place of `path` once it is whole and on disk."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".fxflow-{secrets.token_hex(6)}.part")
    if not target.parent.is_dir() or (target.exists() and not target.is_file()):
        raise InputError(f"Cannot write {path}. Name a file in a folder that exists.")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise FxflowError(f"Cannot write {path}, so it is as it was: {error.strerror}.") from None
    finally:
        if draft.exists():
            draft.unlink()
    _flush_folder(target.parent)


def _flush_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network drives cannot.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
