"""A lane is a random source and the chain of nodes that read it. Lanes share a warehouse and nothing else."""

import re
from collections import Counter, namedtuple

import strategy_model as rules
from random_sources import STRATEGIES, literal, run_time
from simulation.nodes import Node
from test_history_model import ATTRIBUTES, Entity
from test_models_model import TemporalModel

# SQL for the warehouse's own tables, for the application's, and for a transaction there that outlasts the next run.
Writes = namedtuple("Writes", "warehouse app late", defaults=("", "", ""))
FACT = ["id", "v", "happened", "seq"]
MERGE = "strategy: merge, primary_key: id, allow_shrink: true"


class Lane:
    """`nodes` is in the order of loading. Each edit of the project raises `edition`."""

    entity = None

    def __init__(self, random, name):
        self.random, self.name = random, name
        self.edition = 0
        self.nodes, self._blocks = [], []

    def files(self):
        return {f"models/{self.name}.sql": "\n\n".join(block() for block in self._blocks)}

    def end_late_writes(self, committed):
        pass

    def follow(self, settings, columns, query, rows, rule=rules.equal_the_query):
        """Adds a model. `rows()` is its query's result, of which each edition leaves out other ids."""
        name = f"{self.name}_{len(self.nodes)}"

        def block():
            return (f"DEFINE MART {name} {{{settings}}} AS (SELECT * FROM ({query}) AS q "
                    f"WHERE CAST(id AS text) NOT LIKE '%{self.edition}')")

        def load(target, _):
            return rule(target, Counter(row for row in rows() if not row[0].endswith(str(self.edition))))

        self._blocks.append(block)
        self.nodes.append(Node(name, {f"dw.{name}": columns}, Counter(), load))
        return self.nodes[-1]


class HistoryLane(Lane):
    """A node's state is the tracks of each of `sources`, which are lent to `subject` to work out its rows."""

    def keep_history(self, subject, sources, queries, first_column=0):
        self.sources = sources

        def load(state, now):
            for source, tracks in zip(sources, state):
                shown = [row for row in source.rows if row["shown"] or not source.where]
                for track, names in tracks:
                    track.load([source.model_row(row, names) for row in shown], now)
            return state

        def show(state):
            for source, tracks in zip(sources, state):
                source.tracks = tracks
            return [row[first_column:] for row in subject.expected_rows()]

        self.nodes.append(Node(self.name, queries, [source.tracks for source in sources], load, show))
        return self.nodes[-1]

    @property
    def history_edition(self):
        """An edit makes TRANSACTIONAL compare its stored events once, and these sources break its rule by changing."""
        return 0 if any(source.strategy == "TRANSACTIONAL" for source in self.sources) else self.edition

    def create(self):
        return Writes("".join(source.create_sql() for source in self.sources))

    def change(self, run):
        for source in self.sources:
            source.tracks = []  # Whether the rows get loaded is not known yet.
            source.advance(run, run_time(run))
        return Writes("".join(source.fill_sql() for source in self.sources))


class EntityLane(HistoryLane):
    """An entity with a relationship or with two tables, and a merge of its current rows."""

    def __init__(self, random, name):
        super().__init__(random, name)
        self.entity = Entity(random, name, random.choice(STRATEGIES), random.randint(1, 2))
        queries = {}
        for query in self.entity.queries():
            columns, view = re.fullmatch(r"SELECT '\w+', (.*) FROM (\S+)", query).groups()
            queries[view] = columns.split(", ")
        history = self.keep_history(self.entity, self.entity.sources, queries, first_column=1)
        self.follow(f"{MERGE}, on_missing: delete", ["id", *ATTRIBUTES],
                    f"SELECT {name}_key AS id, a, b, c FROM view_{name}",
                    lambda: [(row[0], *row[4:]) for row in history.rows if row[1] == "current"])

    def files(self):
        """An edition rewrites the attributes' expressions, to ones with the same values."""
        mapping = re.sub(r"(?m)( transformation_expression: )(\w+)$",
                         rf"\1CASE WHEN {self.history_edition} >= 0 THEN \2 END", self.entity.mapping())
        return {**super().files(), f"mappings/{self.name}.yaml": mapping}


class TemporalLane(HistoryLane):
    """A temporal model, and a partitioned count of its versions."""

    def __init__(self, random, name):
        super().__init__(random, name)
        model = TemporalModel(random, name, random.choice(STRATEGIES))
        self._blocks.append(lambda: f"{model.block[:-1]} AND {self.history_edition} >= 0)")
        history = self.keep_history(model, [model.source], {f"dw.{name}": model.shown.split(", ")})
        self.follow("strategy: incremental, increment_by: id, allow_shrink: true", ["id", "versions"],
                    f"SELECT id, count(*) AS versions FROM {name} GROUP BY id",
                    lambda: Counter(row[0] for row in history.rows.elements()).items())


class FactsLane(Lane):
    """A mirror of a table that is changed in place, and a chain of three models over it."""

    FOLLOWERS = [
        (MERGE, rules.merge),
        (f"{MERGE}, on_missing: delete", rules.equal_the_query),
        (f"{MERGE}, on_missing: delete, batch_expression: seq, reconcile: never", rules.equal_the_query),
        ("strategy: append, primary_key: id", rules.append_by_key),
        ("strategy: insert_overwrite, partition_by: v, allow_shrink: true", rules.equal_the_query),
        ("strategy: insert_overwrite, partition_by: happened, granularity: day, allow_shrink: true",
         rules.equal_the_query),
        ("materialization: table", rules.equal_the_query),
    ]

    def __init__(self, random, name):
        super().__init__(random, name)
        self.facts = rules.Facts(random)
        node = self.mirror()
        for settings, rule in random.choices(self.FOLLOWERS, k=3):
            node = self.follow(settings, FACT, f"SELECT * FROM {node.name}",
                               lambda read=node: [row[:len(FACT)] for row in read.rows.elements()], rule)

    def mirror(self):
        return self.follow(f"{MERGE}, batch_expression: seq, on_missing: delete", FACT,
                           f"SELECT * FROM stage.{self.name}_facts",
                           lambda: [(str(row.id), *row[1:]) for row in self.facts.current.values()])

    def writes(self, statements):
        return Writes(warehouse=statements)

    def create(self):
        return self.writes(f"CREATE TABLE stage.{self.name}_facts (id int, v text, happened timestamp, seq bigint);")

    def change(self, run):
        self.facts.advance(run)
        values = ", ".join(f"({', '.join(map(literal, row))})" for row in self.facts.current.values())
        return self.writes(f"DELETE FROM stage.{self.name}_facts; INSERT INTO stage.{self.name}_facts VALUES {values};")


class ExtractedLane(FactsLane):
    """The same, but the table is in the application's database, and also lands as changes."""

    def mirror(self):
        self.extract("changes", [*FACT, "_loaded_at", "_deleted"], [], self.append_changes, list)
        return self.extract("mirror", FACT, [], lambda *_: list(self.facts.current.values()), list)

    def extract(self, landing, columns, *model):
        name, cursor = f"{self.name}_{landing}", self.random.choice(["seq", "seq", "null"])
        self._blocks.append(lambda: (
            f"DEFINE TABLE {name} {{source: {{connection: app, table: stage.{self.name}_facts}}, primary_key: id, "
            f"extract_by_column: {cursor}, landing: {landing}, where: {self.edition} >= 0}}"))
        self.nodes.append(Node(name, {f"stage.{name}": columns}, *model))
        return self.nodes[-1]

    def append_changes(self, log, now):
        last = {row[0]: row for row in log}
        held = {key: row[:len(FACT)] for key, row in last.items() if row[-1] == "false"}
        current = self.facts.current
        return (log + [(*row, now, "false") for key, row in current.items() if held.get(key) != row]
                + [(*row, now, "true") for key, row in held.items() if key not in current])

    def writes(self, statements):
        return Writes(app=statements)


class LateCommitLane(Lane):
    """Rows stamped by now(), some in a transaction that outlasts a run. Only the safe clock can save those."""

    def __init__(self, random, name):
        super().__init__(random, name)
        self.committed, self.pending, self.next_id = [], [], 0
        self._blocks.append(lambda: f"DEFINE TABLE {name} {{source: {{connection: app, table: {name}}}, "
                                    "reconcile: never}")
        mirror = Node(name, {f"stage.{name}": ["id"]}, [], lambda *_: [(key,) for key in self.committed], list)
        self.nodes.append(mirror)
        self.follow("strategy: append, batch_expression: updated_at, reconcile: never", ["id"],
                    f"SELECT * FROM {name}", lambda: [row[:1] for row in mirror.rows], rules.append_whole_rows)

    def create(self):
        return Writes(app=f"CREATE TABLE {self.name} (id integer PRIMARY KEY, updated_at timestamptz DEFAULT now());")

    def change(self, _run):
        ids = range(self.next_id, self.next_id + self.random.randint(2, 6))
        self.next_id = ids.stop
        self.pending = self.random.sample(ids, self.random.randrange(len(ids)))
        prompt = [key for key in ids if key not in self.pending]
        self.committed += prompt
        return Writes("", *("".join(f"INSERT INTO {self.name} VALUES ({key});" for key in keys)
                            for keys in (prompt, self.pending)))

    def end_late_writes(self, committed):
        self.committed += self.pending if committed else []
        self.pending = []


KINDS = [EntityLane, TemporalLane, FactsLane, ExtractedLane, LateCommitLane]
