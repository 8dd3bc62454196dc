"""A first load of a table from another database or a file, against dumping and loading it, and against dlt."""
import json
from dataclasses import replace

from bench.origins import FileOrigin, MySqlOrigin, Origin, PostgresOrigin, SqliteOrigin
from bench.peers import dlt
from bench.process import Command, in_turn
from bench.sites import Site
from bench.tables import NARROW, WIDE
from bench.workload import TIDEMARK, Contender, Workload


def prepare_tidemark(site: Site, origin: Origin) -> Command:
    site.write("models/orders.sql", f"DEFINE TABLE orders {json.dumps({'source': origin.declare(site)})}")
    return site.tidemark("run")


def extraction(name: str, origin: Origin) -> Workload:
    rows = origin.table.checksum
    contenders = [Contender(TIDEMARK, lambda site: prepare_tidemark(site, origin), rows),
                  Contender("dump and load", lambda site: in_turn(origin.dump_and_load(site), site.folder), rows)]
    if isinstance(origin, PostgresOrigin):
        source = origin
        contenders.append(
            Contender("dlt", lambda site: dlt.copy_table(site, source.connection, "orders"), rows, program="dlt"))
    return Workload(f"extract-{name}", lambda _, scale: origin.fill(scale), contenders, surroundings=origin.running)


def memory(name: str, rows: int) -> Workload:
    """Tidemark alone, with little of its peak left to DuckDB."""
    workload = extraction(name, PostgresOrigin(replace(NARROW, rows=rows)))
    return replace(workload, contenders=workload.contenders[:1], duckdb_settings={"memory_limit": "256MB"})


EXTRACTIONS = [
    extraction("postgres", PostgresOrigin(NARROW)),
    extraction("postgres-wide", PostgresOrigin(WIDE)),
    extraction("mysql", MySqlOrigin(NARROW)),
    extraction("sqlite", SqliteOrigin(NARROW)),
    *[extraction(extension, FileOrigin(NARROW, extension)) for extension in FileOrigin.FORMATS],
    memory("memory", NARROW.rows),
    memory("memory-10x", 10 * NARROW.rows),
]
