"""The DuckDB file among its readers and writers."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import duckdb
import pytest

from fxflow.db.duckdb import DuckDb
from fxflow.errors import WarehouseError
from fxflow.settings import Settings

READ_UNTIL_WRITTEN = """
import time
from fxflow.db.duckdb import DuckDb
from fxflow.settings import Settings

found = None
while found != 2:
    with DuckDb(Settings()).reading() as connection:
        ((found,),) = connection.execute("FROM t").fetchall()
        print(flush=True)
        time.sleep(0.2)
"""


@pytest.fixture
def database(use):
    use({"FXFLOW_LOCK_WAIT": "8"})
    database = DuckDb(Settings())
    write(database, "CREATE TABLE t AS SELECT 1 AS n")
    return database


def write(database, sql="UPDATE t SET n = 2"):
    with database.writing() as connection:
        connection.execute(sql)


def read(database):
    with database.reading() as connection:
        return connection.execute("FROM t").fetchone()[0]


def test_threads_that_keep_reading_let_a_writer_in(database):
    is_over, all_reading = threading.Event(), threading.Barrier(5)

    def keep_reading(turn):
        all_reading.wait()
        while not is_over.is_set():
            with database.reading():
                time.sleep(0.1 + turn / 37)

    with ThreadPoolExecutor(4) as pool:
        readers = pool.map(keep_reading, range(4))
        all_reading.wait()
        time.sleep(0.3)
        try:
            write(database)
        finally:
            is_over.set()
        list(readers)
    assert read(database) == 2


def test_processes_that_keep_reading_let_a_writer_in(database):
    with ExitStack() as stack:
        command = [sys.executable, "-c", READ_UNTIL_WRITTEN]
        readers = [stack.enter_context(subprocess.Popen(command, stdout=-1)) for _ in range(4)]
        for reader in readers:
            stack.callback(reader.kill)
            reader.stdout.readline()
        write(database)
        assert [reader.wait() for reader in readers] == [0] * 4


def test_a_read_within_a_read_does_not_wait_for_the_writer_that_waits_for_it(database):
    with ThreadPoolExecutor() as pool:
        with database.reading():
            writer = pool.submit(write, database)
            time.sleep(0.3)
            assert read(database) == 1
        writer.result()


def test_a_reader_writes_nothing_and_passes_a_killed_writers_sign(database, home, monkeypatch):
    (sign := home / "warehouse.duckdb.waiting").touch()
    os.utime(sign, (time.time() - 60,) * 2)
    before = {path: path.stat().st_mtime_ns for path in [home, *home.iterdir()]}
    monkeypatch.setattr(time, "sleep", lambda _: pytest.fail("The reader waited."))
    assert read(database) == 1
    assert {path: path.stat().st_mtime_ns for path in [home, *home.iterdir()]} == before


@pytest.mark.parametrize("read_only", [True, False])
def test_the_users_own_connection_does_not_block_a_read(database, read_only):
    with duckdb.connect(database.location, read_only=read_only) as own:
        assert read(database) == 1
        if not read_only:
            write(database)
        assert own.execute("FROM t").fetchone() == (read(database),)


def test_a_connection_that_cannot_be_shared_is_named(database, use):
    use({"FXFLOW_LOCK_WAIT": "0"})
    with duckdb.connect() as own:
        own.execute(f"ATTACH '{database.location}'")
        with pytest.raises(WarehouseError, match=r"This program has .* open"):
            read(DuckDb(Settings()))


def test_a_commit_whose_checkpoint_fails_is_not_called_unchanged(database):
    with pytest.raises(WarehouseError, match="unchanged"):
        write(database, "UPDATE t SET n = 2; SELECT error('no')")
    assert read(database) == 1
    failing = "SET debug_checkpoint_abort = 'before_header'; SET wal_autocheckpoint = '1b'"
    with pytest.raises(WarehouseError, match="all of the change or none"):
        write(database, f"{failing}; UPDATE t SET n = 2")
    assert read(database) == 2
