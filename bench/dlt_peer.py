"""Runs pipelines with the dlt that is on PATH, which need not be installed for this interpreter."""
import shutil
from collections.abc import Mapping
from pathlib import Path

from bench.process import Command
from bench.sites import Site

# Arrow batches skip dlt's work per row. ConnectorX makes them fastest, where it is installed.
COPY_TABLE = """
import importlib.util
import os

os.environ["RUNTIME__DLTHUB_TELEMETRY"] = "false"
import dlt
from dlt.sources.sql_database import sql_table

backend = "connectorx" if importlib.util.find_spec("connectorx") else "pyarrow"
table = sql_table(credentials={source!r}, table={table!r}, backend=backend, chunk_size=100_000)
pipeline = dlt.pipeline("bench", pipelines_dir="pipelines", dataset_name="stage",
                        destination=dlt.destinations.{engine}({warehouse!r}))
pipeline.run(table, loader_file_format={file_format!r})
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


def copy_table(site: Site, source: Mapping[str, object], table: str) -> Command:
    site.write("pipeline.py", COPY_TABLE.format(
        source=address(source, "postgresql+psycopg2"), table=table, engine=site.engine.name,
        warehouse=address(site.connections["dev"]), file_format=FASTEST_FILE_FORMAT[site.engine.name]))
    return Command([interpreter(), "pipeline.py"], site.folder)
