"""The tables that loads are timed on."""
from dataclasses import dataclass

from bench.process import Command
from bench.sites import Site


@dataclass(frozen=True)
class Column:
    name: str
    type: str  # As every engine here spells it.
    value: str  # SQL over `id`, for DuckDB and PostgreSQL.


@dataclass(frozen=True)
class Table:
    """Its key is `id`. Outside the warehouse it is named `orders`."""

    columns: list[Column]
    rows: int

    def definition(self) -> str:
        return ", ".join(f"{column.name} {column.type}" for column in self.columns)

    def create(self) -> str:
        return f"CREATE TABLE orders ({self.definition()}, PRIMARY KEY (id))"

    def query(self, scale: float, boolean: str = "boolean") -> str:
        values = ", ".join(f"CAST({column.value} AS {column.type.replace('boolean', boolean)}) AS {column.name}"
                           for column in self.columns)
        last = max(1, round(self.rows * scale))
        return f"SELECT {values} FROM generate_series(1, CAST({last} AS bigint)) AS ids(id)"

    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def casts(self) -> list[str]:
        return [f"CAST({column.name} AS {column.type})" for column in self.columns]

    def typed_select(self, source: str) -> str:
        """A query whose types can be read from its text."""
        values = ", ".join(f"{cast} AS {name}" for cast, name in zip(self.casts(), self.names()))
        return f"SELECT {values} FROM {source}"

    def checksum(self, site: Site, _output: str) -> str:
        """Of the values, whichever types a contender chose for them."""
        values = [f"CAST({column.name} AS {column.type.replace('boolean', 'integer')})" for column in self.columns]
        return site.checksum("SELECT * FROM stage.orders", values)

    def load_csv(self, site: Site, path: str, options: str = "") -> Command:
        """The warehouse's own bulk load, into a table without an index."""
        copy = "\\copy" if site.engine.name == "postgres" else "COPY"
        return site.plain_sql(f"""
            CREATE SCHEMA stage;
            CREATE TABLE stage.orders ({self.definition()});
            {copy} stage.orders FROM '{path}' (FORMAT csv, HEADER true{options})
            """)


KEY = Column("id", "bigint", "id")
UPDATED_AT = Column("updated_at", "timestamp", "TIMESTAMP '2024-01-01' + id * INTERVAL '1 second'")


def payload(suffix: str = "", salt: int = 0) -> list[Column]:
    seed = f"(id + {salt})"
    return [Column(name + suffix, kind, value) for name, kind, value in [
        ("customer_id", "integer", f"{seed} * 7919 % 100003"),
        ("status", "text", f"'status ' || {seed} % 7"),
        ("email", "text", f"'holder' || {seed} || '@example.com'"),
        ("note", "text", f"CASE WHEN {seed} % 3 > 0 THEN md5(CAST({seed} AS text)) END"),
        ("amount", "decimal(12, 2)", f"{seed} * 31 % 1000003 * 0.01"),
        ("weight", "double precision", f"{seed} % 4001 * 0.25"),
        ("paid", "boolean", f"{seed} % 3 = 0"),
        ("due_on", "date", f"DATE '2024-01-01' + CAST({seed} % 733 AS integer)"),
    ]]


# With a key and an `updated_at`, Tidemark extracts these as watermarked tables.
NARROW = Table([KEY, *payload(), UPDATED_AT], rows=2_000_000)
WIDE = Table([KEY, *[column for n in range(13) for column in payload(f"_{n}", n * 1009)][:98], UPDATED_AT],
             rows=200_000)
