"""Random queries over nodes that change at random. A load that is skipped or partial must give what a whole one gives.

A target that follows its query is compared with the query. One that remembers is compared with a twin, which reads an
outside view too and so is always loaded whole. INCREMENTAL_SEEDS=20 tries 20 seeds.
"""
import os
import random
from collections import Counter
from datetime import datetime, timedelta

import pytest

from harness.built import build_and_set_up, run_script, running_order
from harness.shorthand import declare_entity, define_table, map_table
from random_queries import Queries

SEEDS = range(int(os.environ.get("INCREMENTAL_SEEDS", 1)))
FED = ("merged", "appended", "parted", "history", "thing", "landed")
TABLES = ["merged", "merged", "appended", "parted", "landed",
          "(SELECT k, g, t, v FROM history WHERE valid_to IS NULL)", "(SELECT k, g, t, v FROM history)",
          "(SELECT CAST(thing_key AS INT) AS k, g, t, v FROM things)"]
GATE = "(SELECT is_open FROM stage.gate)"
SHRINKS = "allow_shrink: true"


class Feeds:
    """The tables behind the nodes that the random queries read. `landed` is in SQLite."""

    def __init__(self, rng, project, source):
        self.rng, self.project, self.source = rng, project, source
        self.last_key = Counter()
        self.send({name: [f"CREATE TABLE {self.table(name)} (k INT PRIMARY KEY, g INT, t TIMESTAMP, v INT)",
                          *(self.insert(name) for _ in range(10))] for name in FED})

    @staticmethod
    def table(name):
        return name if name == "landed" else f"stage.{name}_rows"

    def value(self, column):
        if self.rng.random() < 0.12:
            return "NULL"
        if column == "t":
            return f"'{datetime(2024, 1, 29) + timedelta(hours=12 * self.rng.randrange(12))}'"
        return str(self.rng.randrange(6 if column == "g" else 100))

    def insert(self, name):
        self.last_key[name] += 1
        return f"INSERT INTO {self.table(name)} VALUES ({self.last_key[name]}, {', '.join(map(self.value, 'gtv'))})"

    def edit(self, name):
        row = f"WHERE k = {self.rng.randint(1, self.last_key[name])}"
        action = self.rng.choice(["insert", "delete", "g", "t", "v"])
        if action == "insert":
            return self.insert(name)
        if action == "delete":
            return f"DELETE FROM {self.table(name)} {row}"
        return f"UPDATE {self.table(name)} SET {action} = {self.value(action)} {row}"

    def change(self):
        self.send({name: [self.edit(name) for _ in range(3)] for name in self.rng.sample(FED, self.rng.randint(2, 4))})

    def send(self, statements):
        if "landed" in statements:
            self.source.execute(";".join(statements.pop("landed")))
        self.project.sql(";".join(["CREATE SCHEMA IF NOT EXISTS stage", *sum(statements.values(), [])]))


class Warehouse:
    """A project of random nodes, and the pairs of relations that must be equal after a run."""

    def __init__(self, rng, project):
        self.rng, self.project = rng, project
        self.pairs = {}
        self.groups = []  # Twins are loaded together, or their histories would differ.
        self.tables = list(TABLES)
        self.declare_inputs()
        for number in range(3):
            self.model(f"shared{number}", "", self.query(rng.choice("kgt"), depth=1))
            self.tables.append(f"shared{number}")
        some = 2 if project.engine == "trino" else 6
        self.partitioned_names = [f"partitioned{number}" for number in range(4 * some)]
        counts = {self.partitioned: 4 * some, self.following_merge: some, self.remembering: some, self.entity: 4}
        for declare, count in counts.items():
            for number in range(count):
                declare(f"{declare.__name__}{number}")

    def model(self, name, settings, query):
        text = f"DEFINE MART {name} {{{settings}}}\nAS (\n{self.project.spelled(query)}\n)\n"
        self.project.write(f"models/{name}.sql", text)

    def query(self, column, depth=2):
        queries = Queries(self.rng, self.rng.sample(self.tables, 2), column, self.project.engine)
        return queries.query(self.rng.choice([1, 1, depth]))

    def declare_inputs(self):
        for name, settings in {"merged": "strategy: merge, primary_key: k, on_missing: delete",
                               "appended": "strategy: append", "history": "temporal: {}, primary_key: k",
                               "parted": f"strategy: incremental, increment_by: g, {SHRINKS}"}.items():
            self.model(name, settings, f"SELECT * FROM stage.{name}_rows")
        define_table(self.project, "landed", {})
        declare_entity(self.project, "thing", "g NUMBER, t START_TIMESTAMP, v NUMBER")
        map_table(self.project, "thing", "stage.thing_rows", "FULL", {"key": "k"})
        self.model("things", "", "SELECT thing_key, CAST(g AS INT) AS g, t, CAST(v AS INT) AS v FROM view_thing")

    def keyed(self, key):
        """A query with one row for each key."""
        others = ", ".join(name if name in key else f"max({name}) AS {name}" for name in "kgt")
        return (f"SELECT {others}, CAST(sum(v) AS INT) AS v FROM ({self.query(key[0])}) AS q "
                f"WHERE {' AND '.join(name + ' IS NOT NULL' for name in key)} GROUP BY {', '.join(key)}")

    def follows(self, name, settings, query):
        self.model(name, f"{settings}, {SHRINKS}", query)
        self.model(f"{name}_query", "", query)
        self.pairs[name] = (f"dw.{name}", f"dw.{name}_query")
        self.groups.append([name])

    def partitioned(self, name):
        column = self.rng.choice("kgtt")
        granularity = self.rng.choice(["", ", granularity: day", ", granularity: month"]) if column == "t" else ""
        self.follows(name, f"strategy: insert_overwrite, partition_by: {column}{granularity}", self.query(column))
        if len(self.tables) < len(TABLES) + 5 and "JOIN" not in self.project.read(f"models/{name}.sql"):
            self.tables.append(name)

    def following_merge(self, name):
        key = self.rng.choice(["k", "g", "t", "kg", "tk"])
        self.follows(name, f"strategy: merge, primary_key: [{', '.join(key)}], on_missing: delete", self.keyed(key))

    def remembering(self, name):
        key = self.rng.choice(["k", "g", "kg"])
        keyed = f"primary_key: [{', '.join(key)}]"
        settings, query = self.rng.choice([
            (f"strategy: merge, {keyed}", self.keyed(key)),
            (f"strategy: merge, {keyed}, delete_when: v % 4 = 0", self.keyed(key)),
            (f"strategy: append, {keyed}", self.keyed(key)),
            ("strategy: append", self.query("k")),
            (f"temporal: {{}}, {keyed}", self.keyed(key)),
            (f"temporal: {{effective_timestamp: t}}, {keyed}", self.keyed(key)),
            (f"temporal: {{effective_timestamp: t, ingestion_strategy: FULL_LOG}}, {keyed}", self.keyed(key + "t")),
        ])
        self.model(name, f"{settings}, {SHRINKS}", query)
        self.model(f"{name}_twin", f"{settings}, {SHRINKS}", f"SELECT * FROM ({query}) AS q WHERE {GATE}")
        self.pairs[name] = (f"dw.{name}", f"dw.{name}_twin")
        self.groups.append([name, f"{name}_twin"])

    def entity(self, name):
        strategy, grain, settings = self.rng.choice([
            ("FULL", "k", {"key": "k"}),
            ("FULL", "kg", {"key": ["k", "g"]}),
            ("FULL", "k", {"key": "k + 100", "where": "v > 10"}),
            ("FULL_LOG", "kt", {"key": "k", "time": "t"}),
            ("INCREMENTAL", "kt", {"key": "k", "time": "t", "cursor": "t"}),
            ("FULL", "tk", {"key": "k", "snapshot_by": "t"}),
        ])
        stored = f"strategy: merge, primary_key: [{', '.join(grain)}], on_missing: delete, {SHRINKS}"
        self.model(f"{name}_rows", self.rng.choice(["", stored]), self.keyed(grain))
        self.model(f"{name}_twin_rows", "", f"SELECT * FROM {name}_rows WHERE {GATE}")
        if "cursor" in settings:
            # Over an outside view, a watermark would miss a row that changed in place.
            settings = {**settings, "lookback": "100 days"}
        for entity in (name, f"{name}_twin"):
            declare_entity(self.project, entity, "v NUMBER")
            map_table(self.project, entity, f"dw.{entity}_rows", strategy, {**settings, "allow_shrink": True})
        self.pairs[name] = (f"dw.view_{name}_scd2", f"dw.view_{name}_twin_scd2")
        self.groups.append([name, f"{name}_twin"])

    def assert_equal(self, names):
        differences = [f"SELECT '{name}' FROM (SELECT * FROM {one} EXCEPT ALL SELECT * FROM {other}) AS d"
                       for name in names for one, other in (self.pairs[name], self.pairs[name][::-1])]
        # Trino cannot plan them all as one query.
        queries = differences if self.project.engine == "trino" else [" UNION ALL ".join(differences)]
        wrong = sorted({name for query in queries for name, in self.project.sql(query)})
        files = [file for name in wrong for file in sorted(self.project.folder.glob(f"m*/{name}[._]*"))]
        assert not wrong, "\n".join(file.read_text() for file in files)


def how_it_loaded(node):
    if "is skipped" in node["reason"] or "skips " in node["reason"]:
        return "skipped"
    return "partial" if "only the" in node["reason"] else "whole"


def run_some(rng, warehouse):
    """Leaves the other nodes behind by one more version of their inputs."""
    groups = rng.sample(warehouse.groups, 8)
    return warehouse.project.run(*rng.sample(FED, 4), *sum(groups, [])), []


def run_all(rng, warehouse):
    return warehouse.project.run(), list(warehouse.pairs)


def fail_some(rng, warehouse):
    """The loads write, and are then undone by a test. One that is undone must not count as having seen anything."""
    project = warehouse.project
    names = rng.sample(warehouse.partitioned_names, 6)
    files = {f"models/{name}.sql": project.read(f"models/{name}.sql") for name in names}
    for path in files:
        project.edit(path, SHRINKS, SHRINKS + ", tests: {expression: 1 = 0}")
    result = project.run(*FED, *names, status=1)
    for path, text in files.items():
        project.write(path, text)
    return result, []


def run_scripts(rng, warehouse):
    """A script changes an input without logging how."""
    project = warehouse.project
    build_and_set_up(project)
    names = [*rng.sample(FED[:-1], 2), *rng.sample(warehouse.partitioned_names, 3)]
    paths = [path for path in running_order(project) if path.split("/")[-1].removesuffix(".sql") in names]
    assert len(paths) == len(names)
    for path in paths:
        run_script(project, f"output/{path}").expect(0)
    return None, []


def restart_an_input(rng, warehouse):
    return warehouse.project.run(rng.choice(FED), rng.choice(["--full-refresh", "--discard-history"])), []


@pytest.mark.parametrize("seed", SEEDS)
def test_partial_loads_equal_whole_ones(project, sqlite_source, seed):
    rng = random.Random(f"{project.engine} {seed}")
    feeds = Feeds(rng, project, sqlite_source)
    project.sql("CREATE VIEW stage.gate AS SELECT TRUE AS is_open")
    warehouse = Warehouse(rng, project)
    project.run()

    loads = Counter()
    upsets = rng.sample([fail_some, run_scripts, restart_an_input], 3)
    for step in (run_all, run_some, upsets[0], run_all, run_all, upsets[1], upsets[2], run_all):
        feeds.change()
        result, settled = step(rng, warehouse)
        if settled:
            warehouse.assert_equal(settled)
            loads.update(how_it_loaded(result.node(name)) for name in settled)
    assert min(loads["partial"], loads["skipped"]) >= loads.total() / 20, loads
    assert loads["whole"] <= loads.total() * 3 / 4, loads
