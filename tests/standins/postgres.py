"""A real PostgreSQL server, and a real PgBouncer before it, in temporary folders."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit
from uuid import uuid4

import psycopg
from tenacity import Retrying, stop_after_delay, wait_fixed

from tests.standins.prefect_server import background, free_port

PASSWORD = "hunter2secret"
# Both refuse to run as root.
ACCOUNT = "nobody" if os.name == "posix" and os.geteuid() == 0 else None
# As at Neon and Supabase, each transaction may get another session, which others have used.
POOLER = """
[databases]
* = host=127.0.0.1 port={server}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = md5
auth_file = users
pool_mode = transaction
server_round_robin = 1
server_idle_timeout = 2
"""


def postgres_programs():
    """The folder that holds initdb, if there is one. Debian keeps it off the PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    return found and Path(found).resolve().parent


def pgbouncer_program():
    return shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


class Server:
    def __init__(self, port):
        self.url = f"postgresql://tester:{PASSWORD}@127.0.0.1:{port}"

    def new_database(self):
        name = f"test_{uuid4().hex[:8]}"
        with psycopg.connect(f"{self.url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self.url}/{name}"


def query(url, sql):
    with psycopg.connect(url) as connection:
        cursor = connection.execute(sql)
        return cursor.fetchall() if cursor.description else []


@contextmanager
def running_postgres(programs):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(PASSWORD)
        if ACCOUNT:
            shutil.chown(folder, ACCOUNT)

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=ACCOUNT, check=True, stdout=subprocess.DEVNULL)

        port = free_port()
        run(
            "initdb",
            "-U",
            "tester",
            "--pwfile=password",
            "-A",
            "md5",
            "-E",
            "UTF8",
            "--no-locale",
            "-N",
        )
        run("pg_ctl", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}", "start")
        try:
            yield Server(port)
        finally:
            run("pg_ctl", "-m", "immediate", "stop")


@contextmanager
def running_pgbouncer(program, server):
    with tempfile.TemporaryDirectory() as folder:
        port = free_port()
        Path(folder, "ini").write_text(POOLER.format(server=urlsplit(server.url).port, port=port))
        Path(folder, "users").write_text(f'"tester" "{PASSWORD}"\n')
        if ACCOUNT:
            shutil.chown(folder, ACCOUNT)
        with background([program, "ini"], Path(folder, "log"), cwd=folder, user=ACCOUNT):
            pooler = Server(port)
            until_up = Retrying(stop=stop_after_delay(30), wait=wait_fixed(0.05), reraise=True)
            until_up(query, f"{pooler.url}/postgres", "SELECT 1")
            yield pooler
