"""A project folder with an empty warehouse of its own, on each engine."""

import json
import textwrap
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path

import psycopg2.extensions
import yaml

from harness import trino_spelling
from harness.postgres import PostgresServer
from harness.program import Result, Running, tidemark
from harness.trino import TrinoServer

ENGINES = ("duckdb", "postgres")  # Those that are quick enough to test by default.
ALL_ENGINES = (*ENGINES, "trino")
Row = tuple[str | None, ...]


class Project:
    """Starts with only connections.yaml, in which the warehouse is the connection `dev`."""

    def __init__(self, folder: Path, engine: str, connection: Mapping[str, object]) -> None:
        self.folder = folder
        self.engine = engine
        self.connection = dict(connection)
        self.env: dict[str, str] = {}
        self._connections = {"dev": self.connection}
        self._cleanup = ExitStack()
        self.configure()

    def close(self) -> None:
        self._cleanup.close()

    def on_close(self, action: Callable[..., object], *arguments: object) -> None:
        self._cleanup.callback(action, *arguments)

    def configure(self, **settings: object) -> None:
        """Writes connections.yaml again, with `settings` added to the warehouse's connection."""
        self.connection.update(settings)
        self.write("connections.yaml", yaml.safe_dump({"connections": self._connections}, sort_keys=False))

    def add_connection(self, name: str, settings: Mapping[str, object]) -> None:
        """Adds or replaces a connection other than the warehouse's."""
        self._connections[name] = dict(settings)
        self.configure()

    def write(self, path: str, content: str | bytes) -> None:
        """Text loses its common margin and a first empty line. Bytes are written as they are."""
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = textwrap.dedent(content).removeprefix("\n").encode()
        file.write_bytes(content)

    def read(self, path: str) -> str:
        return (self.folder / path).read_bytes().decode()

    def edit(self, path: str, old: str, new: str) -> None:
        text = self.read(path)
        assert text.count(old) == 1, f"{old!r} occurs {text.count(old)} times in {path}:\n{text}"
        self.write(path, text.replace(old, new).encode())

    def command(self, *arguments: object, stdin: str = "", env: Mapping[str, str] | None = None) -> Result:
        """Runs any command in the project's folder, whatever its exit status."""
        return tidemark(*arguments, cwd=self.folder, stdin=stdin, env={**self.env, **(env or {})})

    def start(self, *arguments: object) -> Running:
        """Starts a command and does not wait. It is killed if it outlives the test."""
        running = Running(*arguments, cwd=self.folder, env=self.env)
        self._cleanup.callback(running.kill)
        return running

    def run(self, *arguments: object, status: int = 0) -> Result:
        """`tidemark run --format json`, which must end with `status`."""
        return self.command("run", "--format", "json", *arguments).expect(status)

    def spelled(self, query: str) -> str:
        """A query of the tests' own, as this engine takes it."""
        return query

    def sql(self, statements: str) -> list[Row]:
        """The same as `sql_as_written`, unless the engine needs the tests' own SQL respelled."""
        return self.sql_as_written(statements)

    def sql_as_written(self, statements: str) -> list[Row]:
        """The rows of the last statement, as the engine's text or None. The statements must succeed."""
        result = self.command("sql", "--format", "json", "-", stdin=statements).expect(0)
        # Pairs and not dictionaries, so that columns of the same name all stay.
        rows = json.loads(result.stdout or "[]", object_pairs_hook=list)
        return [tuple(value for _, value in row) for row in rows]


class DuckDbProject(Project):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, "duckdb", {"type": "duckdb", "database": "warehouse.duckdb"})


class PostgresProject(Project):
    def __init__(self, folder: Path, server: PostgresServer) -> None:
        self.server = server
        self.database = server.create_database()
        super().__init__(folder, "postgres", server.connection_settings(self.database))
        self._cleanup.callback(server.drop_database, self.database)

    def transaction(self, statements: str) -> psycopg2.extensions.connection:
        """Runs `statements` as another client would, and leaves the transaction open until commit() or rollback()."""
        session = self.server.connect(self.database)
        self._cleanup.callback(session.close)
        session.cursor().execute(statements)
        return session


class TrinoProject(Project):
    def __init__(self, folder: Path, server: TrinoServer, catalog: str) -> None:
        self.server = server
        self.catalog = catalog
        super().__init__(folder, "trino", server.connection_settings(catalog))
        self.wait_until_alone = self._cleanup.enter_context(server.shared_use())

    def spelled(self, query: str) -> str:
        return trino_spelling.query(query)

    def sql(self, statements: str) -> list[Row]:
        rows: list[Row] = []
        for statement in trino_spelling.statements(statements):
            rows = self.sql_as_written(trino_spelling.statement(statement, self.column_types))
        return rows

    def column_types(self, table: str) -> dict[str, str]:
        return {row[0]: row[1] for row in self.sql_as_written(f"DESCRIBE {table}")}
