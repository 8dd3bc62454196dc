"""One seed's warehouse, source database and lanes, and the events that they go through."""

from collections import Counter, defaultdict
from contextlib import ExitStack, closing
from random import Random

import psycopg2
import yaml

from harness.project import DuckDbProject, PostgresProject
from harness.proxy import Proxy
from harness.sources import PostgresSource
from random_sources import run_time
from simulation.faults import drop_connection
from simulation.lanes import KINDS, Writes
from simulation.nodes import WIDTH
from simulation.stepped_run import SteppedRun
from test_history_model import ATTRIBUTES

# Faults are placed within the shortest run so far. This bounds it until one has been seen.
STEPS_PER_NODE = 40


class World(ExitStack):
    """Lasts for a `with` block. `tally` counts what was done, and `events` tells it in order."""

    def __init__(self, engine, seed, folder, server, lanes=len(KINDS)):
        super().__init__()
        self.random, self.server = Random(f"{engine} {seed}"), server
        self.project = PostgresProject(folder, server) if engine == "postgres" else DuckDbProject(folder)
        self.callback(self.project.close)
        self.proxy = self.enter_context(Proxy(server.port))
        self.app = PostgresSource(self.project, server)
        self.app.configure(port=self.proxy.port)
        self.lanes = [KINDS[at % len(KINDS)](Random(f"{engine} {seed} {at}"), f"lane{at}") for at in range(lanes)]
        self.nodes = [node for lane in self.lanes for node in lane.nodes]
        self.tally, self.events, self.arguments = Counter(), [], ()
        self._runs, self._steps, self._tables = 0, range(STEPS_PER_NODE * len(self.nodes)), set()
        self._declare_entities()
        self._write([Writes("CREATE SCHEMA stage;", "CREATE SCHEMA stage;")] + [lane.create() for lane in self.lanes])

    def play_schedule(self, faults):
        """A run that meets each of `faults`, then one that is left alone. Sources and files change before each."""
        struck_before = self.tally["faults"]
        try:
            for fault in [*faults, None]:
                self._play_round(fault)
        except AssertionError as error:
            raise AssertionError("\n".join([str(error), *self.events])) from None
        # A run may end before the step of its fault. Such sequences are checked all the same, but not counted.
        if self.tally["faults"] > struck_before:
            self.tally.update({"fault sequences": 1, "schedules": len(self.nodes)})

    def _play_round(self, fault):
        self._edit_project()
        writes = [lane.change(self._runs) for lane in self.lanes if self._runs == 0 or lane.random.random() < 0.8]
        # Begun first, so that its rows are stamped before those that commit ahead of it.
        with closing(self.app.transaction("SELECT now();" + "".join(each.late for each in writes))) as late:
            self._write(writes)
            result = self._run(fault)
            self._check(result)
            committed = _commits(late)
        for lane in self.lanes:
            lane.end_late_writes(committed)
        self._runs += 1

    def _edit_project(self):
        for lane in self.lanes:
            lane.edition += lane.random.random() < 0.12
            for path, text in lane.files().items():
                self.project.write(path, text)

    def _declare_entities(self):
        entities = [lane.entity for lane in self.lanes if lane.entity]
        self.project.write("model.yaml", yaml.safe_dump({"model": {
            "id": "simulated",
            "entities": [{"id": name, "attributes": [{"id": id_, "type": kind} for id_, kind in ATTRIBUTES.items()]}
                         for name in ["other", *(entity.name for entity in entities)]],
            "relationships": [{"name": "links", "source_entity_id": entity.name, "target_entity_id": "other"}
                              for entity in entities if entity.links]}}))

    def _write(self, writes):
        self.project.sql(f"BEGIN; {''.join(each.warehouse for each in writes)} COMMIT;")
        self.app.execute("SELECT 1;" + "".join(each.app for each in writes))

    def _run(self, fault):
        self.arguments = ("--as-of", run_time(self._runs), "--jobs", self.random.choice([1, 1, 3]),
                          *(["--full-refresh"] if self.random.random() < 0.05 else []))
        step = self.random.choice(self._steps)
        fate = f"{fault.__name__} at step {step}" if fault else "left alone"
        self.events.append(f"run {' '.join(map(str, self.arguments))}: {fate}")
        if self.project.engine == "postgres":
            self.project.configure(port=self.proxy.port if fault is drop_connection else self.server.port)
        with SteppedRun(self.project, *self.arguments) as run:
            if fault and run.hold_at(step):
                result = fault(self, run)
                self.tally.update(["faults", f"faults: {fault.__name__}"])
            else:
                result = run.finish().expect(0)
                self._steps = min(self._steps, run.statement_steps(), key=len)
        self.tally.update({"runs": 1, "runs cut short": result.status != 0})
        if self.project.engine == "postgres":
            self.server.wait_until_left(self.project.database)
        return result

    def _check(self, result):
        """A node that the run reported as done must be new. Any other may be old."""
        reported = result.json["nodes"] if result.stdout.endswith("}\n") else []
        done = {node["name"] for node in reported if node["status"] in ("loaded", "unchanged")}
        found = self._read_all()
        for lane in self.lanes:
            try:
                for node in lane.nodes:
                    node.observe(found[node.name], run_time(self._runs), result.status == 0 or node.name in done)
            except AssertionError as error:
                raise AssertionError("\n".join([str(error), *lane.files().values()])) from None
        self.tally["comparisons"] += len(self.nodes)

    def _read_all(self):
        if any(table not in self._tables for node in self.nodes for table in node.queries):
            self._tables = {name for name, in self.project.sql(
                "SELECT table_schema || '.' || table_name FROM information_schema.tables")}
        found = defaultdict(Counter)
        if selects := [select for node in self.nodes for select in node.selects(self._tables)]:
            columns = ", ".join(f"c{at}" for at in range(WIDTH))
            for name, *row in self.project.sql(f"SELECT * FROM ({' UNION ALL '.join(selects)}) AS t(node, {columns})"):
                found[name][tuple(row)] += 1
        return found


def _commits(transaction):
    try:
        transaction.commit()
        return True
    except psycopg2.Error:  # It was lost in a crash of the server.
        return False
