"""One Trino node for all tests, and a small client. Neither needs pytest.

`python3 -m harness.trino start|stop FOLDER [PORT]` keeps a node between sessions, which use it if TRINO_TEST_DIR is
FOLDER.
"""

import fcntl
import hashlib
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from harness.program import PATIENCE_SECONDS, REPOSITORY, TRINO_WORKERS
from harness.server import HOST, USER, free_port

CATALOGS = tuple(f"lake{number}" for number in range(4))
PASSWORD = "s3cret of the tests"

# By default every statement of the last 15 minutes is remembered, and the tests' would fill the heap.
SHORT_MEMORY = """
query.max-history=300
query.min-expire-age=30s
task.info.max-age=10s
"""
# For many statements on a few rows each.
SMALL_STATEMENTS = """
task.concurrency=1
task.min-writer-count=1
task.max-writer-count=1
task.scale-writers.enabled=false
scale-writers=false
query.max-hash-partition-count=1
query.min-hash-partition-count=1
optimizer.join-reordering-strategy=NONE
enable-dynamic-filtering=false
"""
JVM = "-XX:+UseParallelGC\n-Xms3G\n"
# The optimising compiler repays its own work only after some thousands of statements.
SHORT_LIVED_JVM = JVM + "-XX:TieredStopAtLevel=1\n"


class TrinoError(Exception):
    pass


class TrinoSession:
    """Sends statements as any other client would, and keeps what USE, SET SESSION and SET TIME ZONE change."""

    def __init__(self, port: int, catalog: str, source: str = "tests") -> None:
        self._line = HTTPConnection(HOST, port, timeout=PATIENCE_SECONDS)
        self._headers = {"X-Trino-User": USER, "X-Trino-Catalog": catalog, "X-Trino-Source": source,
                         "X-Trino-Client-Capabilities": "PARAMETRIC_DATETIME"}
        self._properties: dict[str, str] = {}

    def close(self) -> None:
        self._line.close()

    def execute(self, statement: str) -> list[list[Any]]:
        headers = {**self._headers, "X-Trino-Session": ",".join(self._properties.values())}
        self._line.request("POST", "/v1/statement", statement.encode(), headers)
        rows: list[list[Any]] = []
        while True:
            page = self._read_page()
            rows += page.get("data", [])
            if "error" in page:
                raise TrinoError(page["error"].get("message") or page["error"]["errorName"])
            if "nextUri" not in page:
                return rows
            self._line.request("GET", urlsplit(page["nextUri"]).path, headers=self._headers)

    def _read_page(self) -> Any:
        answer = self._line.getresponse()
        body = answer.read()
        assert answer.status == 200, body
        for name, value in answer.getheaders():
            if name in ("X-Trino-Set-Catalog", "X-Trino-Set-Schema"):
                self._headers[name.replace("Set-", "")] = value
            elif name == "X-Trino-Set-Session":
                self._properties[value.partition("=")[0]] = value
            elif name == "X-Trino-Clear-Session":
                self._properties.pop(value, None)
        return json.loads(body)


def make_certificate(certificate: Path, key: Path) -> None:
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "365", "-subj", "/CN=tests",
                    "-addext", f"subjectAltName=IP:{HOST}", "-out", certificate, "-keyout", key],
                   check=True, capture_output=True)


class TrinoServer:
    """The node whose files are in `folder`. Several processes may share it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.certificate = self.folder / "certificate.pem"
        self.keys = self.folder / "keys.pem"
        self._ports_file = self.folder / "ports.json"

    @property
    def port(self) -> int:
        return int(json.loads(self._ports_file.read_text())["http"])

    @property
    def tls_port(self) -> int:
        """Asks for USER and PASSWORD, and shows `certificate`."""
        return int(json.loads(self._ports_file.read_text())["https"])

    def install(self) -> str | None:
        """Gives the reason if Trino cannot be installed."""
        with self._only_process():
            done = self._script("install")
        return done.stderr.strip() if done.returncode else None

    def start(self, port: int | None = None, jvm: str = SHORT_LIVED_JVM) -> None:
        """Does nothing if the node has been started."""
        with self._only_process():
            if self._ports_file.exists():
                return
            ports = {"http": port or free_port(), "https": free_port()}
            self._write_settings(ports["https"], jvm)
            done = self._script("start", TRINO_WORKERS, TRINO_PORT=str(ports["http"]),
                                TRINO_ETC=str(self.folder / "etc"))
            if done.returncode:
                raise RuntimeError(done.stderr)
            self._ports_file.write_text(json.dumps(ports))

    def stop(self) -> None:
        self._script("stop").check_returncode()
        self._ports_file.unlink(missing_ok=True)

    def session(self, catalog: str, source: str = "tests") -> "closing[TrinoSession]":
        return closing(TrinoSession(self.port, catalog, source))

    def connection_settings(self, catalog: str) -> dict[str, object]:
        """The entry for `catalog` in a project's connections.yaml."""
        return {"type": "trino", "host": HOST, "port": self.port, "user": USER, "catalog": catalog,
                "staging_catalog": "staging", "staging_folder": str(self.folder / "staging")}

    @contextmanager
    def empty_catalog(self) -> Iterator[str]:
        """A catalog that no other test has for the length of the block. Waits if all are taken."""
        while True:
            for catalog in CATALOGS:
                with open(self.folder / f"{catalog}.lock", "w") as lock:
                    try:
                        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    except BlockingIOError:
                        continue
                    self._empty(catalog)
                    yield catalog
                    return
            time.sleep(0.2)

    @contextmanager
    def shared_use(self) -> Iterator[Callable[[], None]]:
        """Gives a function that waits for the other tests to end, and keeps new ones out for the rest of the block."""
        with open(self.folder / "use.lock", "w") as use, open(self.folder / "door.lock", "w") as door:
            def wait_until_alone() -> None:
                fcntl.flock(use, fcntl.LOCK_UN)
                fcntl.flock(door, fcntl.LOCK_EX)
                fcntl.flock(use, fcntl.LOCK_EX)

            fcntl.flock(door, fcntl.LOCK_EX)
            fcntl.flock(use, fcntl.LOCK_SH)
            fcntl.flock(door, fcntl.LOCK_UN)
            yield wait_until_alone

    def _empty(self, catalog: str) -> None:
        for schema in (self.folder / catalog).iterdir():
            shutil.rmtree(schema) if schema.is_dir() else schema.unlink()
        # The metastore remembers its lists of tables until it next writes.
        with self.session(catalog) as session:
            session.execute("CREATE SCHEMA forget")
            session.execute("DROP SCHEMA forget")

    @contextmanager
    def _only_process(self) -> Iterator[None]:
        self.folder.mkdir(parents=True, exist_ok=True)
        with open(self.folder / "start.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _script(self, *arguments: str, **variables: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([REPOSITORY / "scripts" / "trino", *arguments], capture_output=True, text=True,
                              env={**os.environ, "TRINO_DIR": str(self.folder), **variables})

    def _write_settings(self, tls_port: int, jvm: str) -> None:
        files = {"jvm.config": jvm, "config.properties": ""}
        # A cluster plans as Trino does by default, and its nodes could not share the one port for TLS.
        if TRINO_WORKERS == "0":
            files.update(self._login_settings(tls_port))
            files["config.properties"] += SMALL_STATEMENTS
        files["config.properties"] += SHORT_MEMORY
        for catalog in CATALOGS:
            (self.folder / catalog).mkdir(exist_ok=True)
            files[f"catalog/{catalog}.properties"] = (
                "connector.name=iceberg\niceberg.catalog.type=TESTING_FILE_METASTORE\niceberg.file-format=PARQUET\n"
                "iceberg.max-partitions-per-writer=2000\n"
                f"hive.metastore.catalog.dir=file://{self.folder / catalog}\n")
        (self.folder / "etc" / "catalog").mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (self.folder / "etc" / name).write_text(text)

    def _login_settings(self, tls_port: int) -> Mapping[str, str]:
        make_certificate(self.certificate, self.keys)
        self.keys.write_text(self.keys.read_text() + self.certificate.read_text())
        salt, rounds = os.urandom(16), 1000
        digest = hashlib.pbkdf2_hmac("sha1", PASSWORD.encode(), salt, rounds)
        (self.folder / "passwords").write_text(f"{USER}:{rounds}:{salt.hex()}:{digest.hex()}\n")
        return {
            "password-authenticator.properties":
                f"password-authenticator.name=file\nfile.password-file={self.folder / 'passwords'}\n",
            "config.properties":
                f"http-server.https.enabled=true\nhttp-server.https.port={tls_port}\n"
                f"http-server.https.keystore.path={self.keys}\nhttp-server.authentication.type=PASSWORD\n"
                "http-server.authentication.allow-insecure-over-http=true\n"
                f"internal-communication.shared-secret={os.urandom(32).hex()}\n",
        }


if __name__ == "__main__":
    action, place, *chosen_port = sys.argv[1:]
    node = TrinoServer(Path(place))
    node.stop()
    if action == "start":
        node.start(int(chosen_port[0]) if chosen_port else None, JVM)
