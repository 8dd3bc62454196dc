"""A throw-away PostgreSQL server. It needs no pytest, so that the benchmarks can use it too."""

import itertools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import psycopg2
import psycopg2.extensions

HOST = "127.0.0.1"
USER = "tidemark"
START_SECONDS = 60
NO_DURABILITY = {"fsync": "off", "synchronous_commit": "off", "full_page_writes": "off"}


def postgres_program(name: str) -> str:
    """The path of a PostgreSQL program. Debian keeps the server's off the PATH, in a folder per version."""
    installed = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), key=lambda path: float(path.parts[-3]))
    found = str(installed[-1]) if installed else shutil.which(name)
    if found is None:
        raise RuntimeError(f"PostgreSQL's {name} is not installed; scripts/test installs it")
    return found


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


def _server_account() -> dict[str, Any]:
    """Arguments for subprocess that give up root, as which PostgreSQL does not run."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


class PostgresServer:
    """Runs for the length of a `with` block. `settings` are server parameters, in place of NO_DURABILITY."""

    def __init__(self, settings: Mapping[str, str] = NO_DURABILITY) -> None:
        self.host = HOST
        self.user = USER
        self.port = free_port()
        self._settings = {"listen_addresses": HOST, "port": str(self.port), "unix_socket_directories": "", **settings}
        self._database_numbers = itertools.count(1)
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> "PostgresServer":
        self._folder = Path(tempfile.mkdtemp(prefix="tidemark-postgres-"))
        try:
            self._start()
            self._wait_until_ready()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if self._process is not None:
            self._process.send_signal(signal.SIGINT)  # PostgreSQL's "fast shutdown".
            self._process.wait()
        shutil.rmtree(self._folder)

    def connect(self, database: str = "postgres") -> psycopg2.extensions.connection:
        """A session in UTC. Its first statement opens a transaction, which lasts until commit()."""
        return psycopg2.connect(
            host=self.host, port=self.port, user=self.user, dbname=database, options="-c timezone=UTC")

    def create_database(self) -> str:
        name = f"warehouse_{next(self._database_numbers)}"
        self._administer(f"CREATE DATABASE {name}")
        return name

    def drop_database(self, name: str) -> None:
        self._administer(f"DROP DATABASE {name} WITH (FORCE)")

    def connection_settings(self, database: str) -> dict[str, object]:
        """The entry for `database` in a project's connections.yaml."""
        return {"type": "postgresql", "host": self.host, "port": self.port, "user": self.user, "database": database}

    def _administer(self, statement: str) -> None:
        with closing(self.connect()) as session:
            session.autocommit = True
            session.cursor().execute(statement)

    def _start(self) -> None:
        account = _server_account()
        if account:
            os.chown(self._folder, account["user"], account["group"])
        data = str(self._folder / "data")
        subprocess.run(
            [postgres_program("initdb"), "-D", data, "-U", USER, "-A", "trust", "--no-sync", "--locale=C.UTF-8"],
            check=True, stdout=subprocess.DEVNULL, cwd=self._folder, **account)
        options = [f"--{name}={value}" for name, value in self._settings.items()]
        with open(self._folder / "server.log", "wb") as log:
            self._process = subprocess.Popen(
                [postgres_program("postgres"), "-D", data, *options],
                stdout=log, stderr=log, cwd=self._folder, **account)

    def _wait_until_ready(self) -> None:
        assert self._process is not None
        deadline = time.monotonic() + START_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                self.connect().close()
                return
            except psycopg2.OperationalError:
                time.sleep(0.02)
        raise RuntimeError("PostgreSQL did not start:\n" + (self._folder / "server.log").read_text())
