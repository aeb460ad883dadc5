"""Keeps parsed rows for further passes: in memory at first, then in a nameless temporary file."""

import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator

import pyarrow as pa

MEMORY_BYTES = 128 * 2**20


class Spool:
    def __init__(self, batches: Iterable[pa.RecordBatch]) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self._kept: list[pa.RecordBatch | int] = []
        self.width = size = 0
        for batch in batches:
            self.width = max(self.width, batch.num_columns)
            size += batch.get_total_buffer_size()
            if size <= MEMORY_BYTES:
                self._kept.append(batch)
            else:
                self._kept.append(self._file.tell())
                with pa.ipc.new_stream(self._file, batch.schema) as stream:
                    stream.write_batch(batch)

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        return (self._load(kept) if isinstance(kept, int) else kept for kept in self._kept)

    def _load(self, offset: int) -> pa.RecordBatch:
        with self._lock:
            self._file.seek(offset)
            return pa.ipc.open_stream(self._file).read_next_batch()
