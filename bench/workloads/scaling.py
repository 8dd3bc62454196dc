"""Tidemark alone on an entity, varying one thing at a time, at two sizes. Its rows are checked against the source."""
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial

from bench.process import Command
from bench.sites import Site
from bench.workload import TEN_TIMES, TIDEMARK, Contender, Workload, WrongResult

# The parts of each kind of key, from a row's number. All but the first come in no order.
KEYS = {
    "integer": ["n"],
    "text": ["'item ' || md5(CAST(n AS text))"],
    "uuid": ["CAST(md5(CAST(n AS text)) AS uuid)"],
    "composite": ["n * 7919 % 1009", "md5(CAST(n AS text))"],
}


@dataclass(frozen=True)
class Shape:
    keys: int = 50_000
    strategy: str = "FULL"
    tables: int = 1
    attributes: int = 8
    key: str = "integer"
    changed_percent: int = 1  # Of the keys, before each load but the first.
    earlier_loads: int = 1
    reconcile: str = "never"

    def values(self) -> dict[str, str]:
        """SQL over `n` and `revision`. Even attributes are integers and odd ones text, and every third changes."""
        numbers = [f"CAST((n * {31 + at}{'' if at % 3 else ' + revision'}) % 100003 AS bigint)"
                   for at in range(self.attributes)]
        return {f"a{at}": f"'value ' || {number}" if at % 2 else number for at, number in enumerate(numbers)}

    def rows(self, numbers: str, revision: int) -> str:
        parts = [f"{part} AS k{at}" for at, part in enumerate(KEYS[self.key])]
        values = [f"{value} AS {name}" for name, value in self.values().items()]
        return f"""
            SELECT n, revision, {", ".join(parts + values)},
                   TIMESTAMP '{time_of(revision)}' - INTERVAL '1 hour' + n * INTERVAL '1 microsecond' AS changed_at
            FROM (SELECT n, {revision} AS revision FROM {numbers}) AS revised"""


def time_of(load: int) -> str:
    return str(datetime(2024, 1, 1) + timedelta(days=load))


def write_project(site: Site, shape: Shape) -> None:
    names = list(shape.values())
    attributes = [{"id": name, "type": "STRING" if at % 2 else "INTEGER"} for at, name in enumerate(names)]
    site.write_yaml("model.yaml", {"model": {"id": "BENCH", "entities": [{"id": "ITEM", "attributes": attributes}]}})
    watermark: dict[str, object] = {"batch_expression": "changed_at", "reconcile": shape.reconcile}
    tables: list[dict[str, object]] = [{
        "table": f"stage.items_{table}",
        "primary_keys": [f"k{at}" for at in range(len(KEYS[shape.key]))],
        "ingestion_strategy": shape.strategy,
        "entity_effective_timestamp_expression": "changed_at",
        "attributes": [{"id": name, "transformation_expression": name} for name in names[table::shape.tables]],
        **({} if shape.strategy.startswith("FULL") else watermark),
    } for table in range(shape.tables)]
    site.write_yaml("mappings/item.yaml", {"entity_id": "ITEM", "mapping_groups": [{"name": "all", "tables": tables}]})


def revise(shape: Shape, revision: int) -> str:
    """A log gains rows. Under FULL they take the place of the old ones."""
    chosen = f"(n * 7919 + {revision}) % 100 < {shape.changed_percent}"
    script = []
    for table in (f"stage.items_{each}" for each in range(shape.tables)):
        script.append(f"INSERT INTO {table} {shape.rows(f'{table} WHERE revision = 0 AND {chosen}', revision)}")
        if shape.strategy == "FULL":
            script.append(f"DELETE FROM {table} WHERE revision = 0 AND {chosen}")
    return ";".join(script)


def generate(shape: Shape, site: Site, scale: float) -> None:
    numbers = f"generate_series(1, CAST({max(100, round(shape.keys * scale))} AS bigint)) AS numbers(n)"
    site.execute("CREATE SCHEMA stage;" + ";".join(
        f"CREATE TABLE stage.items_{table} AS {shape.rows(numbers, 0)}" for table in range(shape.tables)))
    write_project(site, shape)
    for load in range(shape.earlier_loads):
        site.load(time_of(load))
        site.execute(revise(shape, load + 1))


def view_matches_source(shape: Shape, site: Site, _output: str) -> str:
    newest = "SELECT n, max(revision) AS revision FROM stage.items_0 GROUP BY n"
    key = " || '|' || ".join(f"CAST({part} AS text)" for part in KEYS[shape.key])
    expected = site.checksum(newest if shape.strategy != "FULL" else "SELECT n, revision FROM stage.items_0",
                             [key, *shape.values().values()])
    found = site.checksum("SELECT * FROM dw.view_item", ["item_key", *shape.values()])
    if found != expected:
        raise WrongResult(f"view_item's rows are {found}, and the source's are {expected}")
    return found


def loading(name: str, shape: Shape) -> Workload:
    def load(site: Site) -> Command:
        return site.tidemark("run", "--as-of", time_of(shape.earlier_loads))

    return Workload(name, partial(generate, shape), [Contender(TIDEMARK, load, partial(view_matches_source, shape))])


def reading(name: str, shape: Shape, view: str, one_key: bool) -> Workload:
    """The timed query takes the greatest of every attribute, so that all are computed and little is printed."""
    greatest = ", ".join(f"max({column}) AS {column}" for column in shape.values())
    of_view, of_source = ("item_key = '42'", "n = 42") if one_key else ("TRUE", "TRUE")

    def generate_loaded(site: Site, scale: float) -> None:
        generate(shape, site, scale)
        site.load(time_of(shape.earlier_loads))

    def read(site: Site) -> Command:
        return site.tidemark("sql", "--format", "csv", f"SELECT count(*) AS n, {greatest} FROM {view} WHERE {of_view}")

    def matches_source(site: Site, output: str) -> str:
        rows = "stage.items_0" if view.endswith("_hist") else """(
            SELECT DISTINCT ON (n) * FROM stage.items_0 ORDER BY n, revision DESC) AS newest"""
        expected = site.execute(f"SELECT count(*) AS n, {greatest} FROM {rows} WHERE {of_source}")
        if output != expected:
            raise WrongResult(f"{view} gave {output}, and the source {expected}")
        return output

    return Workload(name, generate_loaded, [Contender(TIDEMARK, read, matches_source)])


def at_both_sizes(name: str, shape: Shape) -> list[tuple[str, Shape]]:
    return [(name, shape), (name + TEN_TIMES, replace(shape, keys=10 * shape.keys))]


LOADS = {
    **{strategy.lower().replace("_", "-"): Shape(strategy=strategy)
       for strategy in ("FULL", "FULL_LOG", "INCREMENTAL", "TRANSACTIONAL")},
    "four-tables": Shape(tables=4),
    "100-attributes": Shape(keys=10_000, attributes=100),
    **{f"{key}-keys": Shape(key=key) for key in ("text", "uuid", "composite")},
    "half-changed": Shape(changed_percent=50),
    "100-loads": Shape(keys=10_000, strategy="INCREMENTAL", earlier_loads=100),
    "reconcile": Shape(strategy="INCREMENTAL", reconcile="always"),
}
READS = {"read-view": ("dw.view_item", False), "read-view-key": ("dw.view_item", True),
         "read-hist": ("dw.view_item_hist", False), "read-hist-key": ("dw.view_item_hist", True)}

SCALING = [
    *[loading(*sized) for name, shape in LOADS.items() for sized in at_both_sizes(name, shape)],
    *[reading(*sized, *how) for name, how in READS.items()
      for sized in at_both_sizes(name, Shape(strategy="FULL_LOG"))],
]
LOAD_IN_LITTLE_MEMORY = replace(loading("50m-rows-2gb", Shape(keys=50_000_000, earlier_loads=0)),
                                engines=("duckdb",), duckdb_settings={"memory_limit": "2GB"})
