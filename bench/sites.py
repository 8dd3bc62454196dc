"""Project folders with a warehouse each, on the engines that the benchmark covers."""
import json
import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from bench.process import Command
from harness.postgres import PostgresServer, postgres_program
from harness.program import PROGRAM

# Durable commits, as in production, and the memory of a small warehouse in place of the defaults' few megabytes.
POSTGRES_SETTINGS = {"shared_buffers": "1GB", "work_mem": "256MB", "max_wal_size": "8GB", "timezone": "UTC"}


@dataclass(frozen=True)
class Site:
    """Timed commands use the connection `dev`. Setting up and checking use `untimed`, which has no limits."""

    engine: "Engine"
    name: str
    folder: Path
    connections: dict[str, dict[str, object]] = field(default_factory=dict)

    def add_connection(self, name: str, settings: dict[str, object]) -> None:
        self.connections[name] = settings
        self.write_yaml("connections.yaml", {"connections": self.connections})

    def tidemark(self, *arguments: str, stdin: str = "") -> Command:
        return Command([str(PROGRAM), *arguments], self.folder, stdin)

    def plain_sql(self, script: str) -> Command:
        return self.engine.client(self, script)

    def execute(self, script: str) -> str:
        """Gives the last statement's rows as CSV."""
        return self.tidemark("sql", "--connection", "untimed", "--format", "csv", "-", stdin=script).run()

    def checksum(self, query: str, columns: list[str]) -> str:
        """The number of rows, and a sum of their hashes that does not depend on their order."""
        row_hash = self.engine.row_hash.format(", ".join(columns))
        return self.execute(f"SELECT count(*), sum({row_hash}) FROM ({query}) AS checked").splitlines()[-1]

    def load(self, as_of: str) -> None:
        """A run of Tidemark that is not timed."""
        self.tidemark("run", "--connection", "untimed", "--as-of", as_of).run()

    def change(self, script: str) -> None:
        self.execute(script)
        self.engine.settle(self)

    def write(self, path: str, text: str) -> None:
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)

    def write_yaml(self, path: str, document: object) -> None:
        self.write(path, json.dumps(document, indent=2))  # JSON is YAML.


class Engine(AbstractContextManager["Engine"], ABC):
    """Runs for the length of a `with` block, and keeps its sites in `folder`."""

    name: str
    row_hash: str  # SQL, with {} for a list of values. It depends on their types.

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __exit__(self, *_: object) -> None:
        pass

    @contextmanager
    def site(self, name: str, copy_of: Site | None = None, settings: dict[str, str] | None = None) -> Iterator[Site]:
        site = Site(self, name, self.folder / name)
        if copy_of:
            shutil.copytree(copy_of.folder, site.folder)
        with self.warehouse(name, copy_of.name if copy_of else None) as connection:
            site.add_connection("dev", {**connection, **(settings or {})})
            site.add_connection("untimed", connection)
            # Otherwise the timed command's first commit would wait for the copy to reach the disk.
            os.sync()
            yield site
        shutil.rmtree(site.folder)

    @abstractmethod
    def warehouse(self, name: str, copy_of: str | None) -> AbstractContextManager[dict[str, object]]:
        """Holds a warehouse for a site, and gives its entry for connections.yaml."""

    @abstractmethod
    def client(self, site: Site, script: str) -> Command:
        """The most direct way to run a script."""

    @abstractmethod
    def settle(self, site: Site) -> None:
        """Finishes the upkeep that generating data leaves for later, so that no trial pays for it."""


class DuckDb(Engine):
    name = "duckdb"
    row_hash = "hash(row({}))"

    @contextmanager
    def warehouse(self, name: str, copy_of: str | None) -> Iterator[dict[str, object]]:
        # The file is in the site's folder, and is copied and removed with it.
        yield {"type": "duckdb", "database": "warehouse.duckdb"}

    def client(self, site: Site, script: str) -> Command:
        return site.tidemark("sql", "-", stdin=script)

    def settle(self, site: Site) -> None:
        site.execute("CHECKPOINT")


class Postgres(Engine):
    name = "postgres"
    row_hash = "hash_record_extended(ROW({}), 0)"

    def __enter__(self) -> "Postgres":
        self.server = PostgresServer(POSTGRES_SETTINGS).__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        self.server.__exit__()

    @contextmanager
    def warehouse(self, name: str, copy_of: str | None) -> Iterator[dict[str, object]]:
        self.psql("postgres", f"CREATE DATABASE {name} TEMPLATE {copy_of or 'template0'} STRATEGY FILE_COPY").run()
        yield self.server.connection_settings(name)
        self.server.drop_database(name)

    def client(self, site: Site, script: str) -> Command:
        return self.psql(site.name, script)

    def settle(self, site: Site) -> None:
        self.psql(site.name, "VACUUM (FREEZE, ANALYZE)").run()

    def psql(self, database: str, script: str) -> Command:
        address = f"postgresql://{self.server.user}@{self.server.host}:{self.server.port}/{database}"
        return Command([postgres_program("psql"), "-X", "-q", "-v", "ON_ERROR_STOP=1", address], self.folder, script)


ENGINES: dict[str, type[Engine]] = {"duckdb": DuckDb, "postgres": Postgres}
