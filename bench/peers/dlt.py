"""Runs pipelines with the dlt that is on PATH, which need not be installed for this interpreter."""
import shutil
from collections.abc import Mapping
from pathlib import Path

from bench.process import Command
from bench.sites import Site

# Arrow batches skip dlt's work per row. ConnectorX makes them fastest, where it is installed.
READ_POSTGRES = """
import importlib.util
from dlt.sources.sql_database import sql_table

backend = "connectorx" if importlib.util.find_spec("connectorx") else "pyarrow"
rows = sql_table(credentials={source!r}, schema={schema!r}, table={table!r}, backend=backend, chunk_size=100_000)
"""
READ_DUCKDB = """
import dlt
import duckdb

@dlt.resource
def rows():
    with duckdb.connect({source!r}) as source:
        yield from source.execute("FROM {schema}.{table}").fetch_record_batch(1_000_000)
"""
LOAD = """
import dlt

rows.apply_hints(**{hints!r})
pipeline = dlt.pipeline("bench", pipelines_dir="pipelines", dataset_name={dataset!r},
                        destination=dlt.destinations.{engine}({warehouse!r}))
pipeline.run(rows, loader_file_format={file_format!r})
"""
FASTEST_FILE_FORMAT = {"duckdb": "parquet", "postgres": "csv"}


def interpreter() -> str:
    """The Python that the `dlt` command names in its first line, or else the one beside it."""
    command = Path(shutil.which("dlt") or "dlt").resolve()
    named = Path(command.read_text().partition("\n")[0].removeprefix("#!").strip())
    return str(named if named.name.startswith("python") and named.is_file() else command.with_name("python"))


def address(connection: Mapping[str, object], scheme: str = "postgresql") -> str:
    if connection["type"] == "duckdb":
        return str(connection["database"])
    # dlt insists on a password, which the server does not ask for.
    return scheme + "://{user}:unused@{host}:{port}/{database}".format(**connection)


def pipeline(site: Site, source: Mapping[str, object], table: str, dataset: str, hints: dict[str, object]) -> Command:
    schema, name = table.split(".")
    read = READ_DUCKDB if source["type"] == "duckdb" else READ_POSTGRES
    site.write("pipeline.py", (read + LOAD).format(
        source=address(source, "postgresql+psycopg2"), schema=schema, table=name, hints=hints, dataset=dataset,
        engine=site.engine.name, warehouse=address(site.connections["dev"]),
        file_format=FASTEST_FILE_FORMAT[site.engine.name]))
    return Command([interpreter(), "pipeline.py"], site.folder)


def copy_table(site: Site, source: Mapping[str, object], table: str) -> Command:
    return pipeline(site, source, f"public.{table}", "stage", {})


def load(site: Site, query: str, hints: dict[str, object]) -> Command:
    """Into dw.target. dlt has no load within a database, so it reads the rows out and writes them back."""
    site.execute(f"CREATE OR REPLACE VIEW stage.for_dlt AS {query}")
    return pipeline(site, site.connections["dev"], "stage.for_dlt", "dw", {"table_name": "target", **hints})


def first_load(site: Site, query: str, hints: dict[str, object], columns: list[str]) -> None:
    """Much quicker than dlt's own: it loads one row, and SQL adds the rest with that row's bookkeeping."""
    load(site, f"SELECT * FROM ({query}) AS whole WHERE id = 1", hints).run()
    stored = site.execute("SELECT * FROM dw.target").splitlines()[0].split(",")
    values = [f"{'whole' if name in columns else 'loaded'}.{name}" for name in stored]
    site.execute(f"""
        INSERT INTO dw.target
        SELECT {", ".join(values)} FROM ({query}) AS whole, dw.target AS loaded WHERE whole.id > 1""")
