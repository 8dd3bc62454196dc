"""Places outside the warehouse that hold a table, each with the plainest way to get it into the warehouse."""
import shlex
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bench.process import Command
from bench.sites import Postgres, Site
from bench.tables import Table
from harness.mariadb import MariaDbServer, mariadb_program
from harness.program import PROGRAM

TABS = ", DELIMITER '\t'"


class Origin(ABC):
    def __init__(self, table: Table) -> None:
        self.table = table

    @contextmanager
    def running(self) -> Iterator[None]:
        """The other methods work only inside this block."""
        with ExitStack() as self.cleanup:
            self.folder = Path(self.cleanup.enter_context(tempfile.TemporaryDirectory(prefix="tidemark-origin-")))
            yield

    @abstractmethod
    def fill(self, scale: float) -> None:
        """Starts what is needed, and generates the table."""

    @abstractmethod
    def declare(self, site: Site) -> dict[str, str]:
        """Gives the `source` of a DEFINE TABLE, and adds the connection that it names."""

    @abstractmethod
    def dump_and_load(self, site: Site) -> list[Command]:
        """The steps that leave the table as stage.orders."""

    def duckdb(self, statement: str) -> Command:
        return Command([str(PROGRAM), "sql", statement], self.folder)


class Database(Origin):
    connection: dict[str, object]

    def declare(self, site: Site) -> dict[str, str]:
        site.add_connection("app", self.connection)
        return {"connection": "app", "table": "orders"}

    def generate_csv(self, scale: float) -> Path:
        """Without a header, and with booleans as numbers."""
        self.duckdb(f"COPY ({self.table.query(scale, boolean='integer')}) TO 'seed.csv' (HEADER false)").run()
        return self.folder / "seed.csv"


class PostgresOrigin(Database):
    def fill(self, scale: float) -> None:
        self.engine = Postgres(self.folder).__enter__()
        self.cleanup.callback(self.engine.__exit__)
        self.connection = self.engine.server.connection_settings("postgres")
        self.engine.psql("postgres", f"""
            {self.table.create()}; INSERT INTO orders {self.table.query(scale)};
            VACUUM (FREEZE, ANALYZE) orders; CHECKPOINT""").run()

    def dump_and_load(self, site: Site) -> list[Command]:
        dump = site.folder / "dump.csv"
        return [self.engine.psql("postgres", f"\\copy orders TO '{dump}' (FORMAT csv, HEADER true)"),
                self.table.load_csv(site, str(dump))]


class MySqlOrigin(Database):
    def fill(self, scale: float) -> None:
        self.server = self.cleanup.enter_context(MariaDbServer({"innodb-buffer-pool-size": "1G"}))
        self.database = self.server.create_database()
        self.connection = self.server.connection_settings(self.database)
        self.client(f"""
            {self.table.create().replace("timestamp", "datetime")};
            LOAD DATA INFILE '{self.generate_csv(scale)}' INTO TABLE orders FIELDS TERMINATED BY ',';
            UPDATE orders SET note = NULL WHERE note = ''; ANALYZE TABLE orders""").run()

    def dump_and_load(self, site: Site) -> list[Command]:
        dump = site.folder / "dump.tsv"
        return [self.client("SELECT * FROM orders").writing_to(dump),
                self.table.load_csv(site, str(dump), f"{TABS}, NULL 'NULL'")]

    def client(self, script: str) -> Command:
        login = [f"--{name}={self.connection[name]}" for name in ("host", "port", "user", "password", "database")]
        return Command([mariadb_program("mariadb"), "--no-defaults", "--batch", "--quick", *login], self.folder, script)


class SqliteOrigin(Database):
    def fill(self, scale: float) -> None:
        self.connection = {"type": "sqlite", "database": str(self.folder / "app.sqlite")}
        self.client(self.table.create(), f".import --csv {shlex.quote(str(self.generate_csv(scale)))} orders",
                    "UPDATE orders SET note = NULL WHERE note = ''").run()

    def dump_and_load(self, site: Site) -> list[Command]:
        dump = site.folder / "dump.csv"
        return [self.client(".headers on", ".mode csv", "SELECT * FROM orders").writing_to(dump),
                self.table.load_csv(site, str(dump))]

    def client(self, *commands: str) -> Command:
        return Command(["sqlite3", "-bail", "app.sqlite", *commands], self.folder)


class FileOrigin(Origin):
    # What DuckDB's COPY needs to write each extension.
    FORMATS = {"csv": "FORMAT csv", "tsv": f"FORMAT csv{TABS}", "json": "FORMAT json, ARRAY true",
               "jsonl": "FORMAT json", "parquet": "FORMAT parquet"}

    def __init__(self, table: Table, extension: str) -> None:
        super().__init__(table)
        self.extension = extension

    def fill(self, scale: float) -> None:
        self.path = str(self.folder / f"orders.{self.extension}")
        self.duckdb(f"COPY ({self.table.query(scale)}) TO '{self.path}' ({self.FORMATS[self.extension]})").run()

    def declare(self, site: Site) -> dict[str, str]:
        return {"path": self.path}

    def dump_and_load(self, site: Site) -> list[Command]:
        if self.extension in ("csv", "tsv"):
            return [self.table.load_csv(site, self.path, TABS if self.extension == "tsv" else "")]
        if site.engine.name == "duckdb":
            return [site.plain_sql(f"CREATE SCHEMA stage; CREATE TABLE stage.orders AS FROM '{self.path}'")]
        dump = site.folder / "dump.csv"
        return [self.duckdb(f"COPY (FROM '{self.path}') TO '{dump}'"), self.table.load_csv(site, str(dump))]
