"""An empty application database of each kind, which a project knows as the connection `app`."""

import sqlite3
from collections.abc import Mapping
from contextlib import closing

from harness.mariadb import MariaDbServer
from harness.postgres import PostgresServer
from harness.project import Project

SOURCES = ("postgres", "mysql", "sqlite")


class Source:
    """Its own sessions are in UTC. `schema` is where a table with a bare name lands."""

    kind: str
    schema: str

    def __init__(self, project: Project, connection: Mapping[str, object]) -> None:
        self._project = project
        self.connection = dict(connection)
        self.configure()

    def configure(self, **settings: object) -> None:
        """Adds `settings` to the connection `app`."""
        self.connection.update(settings)
        self._project.add_connection("app", self.connection)

    def execute(self, statements: str) -> None:
        """Runs and commits."""
        with closing(self._connect()) as session:
            self._send(session, statements)
            session.commit()

    def query(self, query: str) -> list[tuple]:
        """The rows, as the Python client gives them."""
        with closing(self._connect()) as session:
            cursor = session.cursor()
            cursor.execute(query)
            return list(cursor.fetchall())

    def transaction(self, statements: str):
        """Runs `statements`, and leaves the transaction open until commit() or rollback()."""
        session = self._connect()
        self._project.on_close(session.close)
        self._send(session, statements)
        return session

    def _connect(self):
        raise NotImplementedError

    def _send(self, session, statements: str) -> None:
        raise NotImplementedError


class PostgresSource(Source):
    kind = "postgres"
    schema = "public"

    def __init__(self, project: Project, server: PostgresServer) -> None:
        self.server = server
        self.database = server.create_database()
        project.on_close(server.drop_database, self.database)
        super().__init__(project, server.connection_settings(self.database))

    def _connect(self):
        return self.server.connect(self.database)

    def _send(self, session, statements: str) -> None:
        session.cursor().execute(statements)


class MySqlSource(Source):
    kind = "mysql"

    def __init__(self, project: Project, server: MariaDbServer) -> None:
        self.server = server
        self.database = self.schema = server.create_database()
        super().__init__(project, server.connection_settings(self.database))

    def _connect(self):
        return self.server.connect(self.database)

    def _send(self, session, statements: str) -> None:
        cursor = session.cursor()
        cursor.execute(statements.strip())
        while cursor.nextset():  # A later statement's error shows only when its result is read.
            pass


class SqliteSource(Source):
    kind = "sqlite"
    schema = "main"

    def __init__(self, project: Project) -> None:
        self.path = project.folder / "app.sqlite"
        with closing(self._connect()) as session:
            session.execute("PRAGMA journal_mode = WAL")  # So that a writer and a reader can overlap.
        super().__init__(project, {"type": "sqlite", "database": self.path.name})

    def _connect(self):
        return sqlite3.connect(self.path, check_same_thread=False)

    def _send(self, session, statements: str) -> None:
        session.executescript(f"BEGIN; {statements}")
