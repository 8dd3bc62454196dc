"""SQL models of every strategy, over tables that change at random, must hold what the plain models work out."""
from collections import Counter, namedtuple
from random import Random

import pytest
import yaml

import strategy_model as rules
from history_model import entity_views
from loaders import LOADERS, RUNS, SEEDS
from random_sources import STRATEGIES, Source, as_text

Query = namedtuple("Query", "sql rows")
FACTS = Query("SELECT * FROM stage.facts", lambda facts: facts.current.values())
VALUES = Query("SELECT v FROM stage.facts", lambda facts: [(row.v,) for row in facts.current.values()])
STAMPED = Query("SELECT v, seq FROM stage.facts", lambda facts: [(row.v, row.seq) for row in facts.current.values()])
DATED = Query("SELECT * FROM stage.facts WHERE happened IS NOT NULL",
              lambda facts: [row for row in facts.current.values() if row.happened])
LOG = Query("SELECT * FROM stage.log", lambda facts: facts.log)
COPIES = Query("SELECT * FROM stage.copies", lambda facts: facts.copies)
# These two read the model `mirror`, which equals stage.facts.
MIRRORED = Query("SELECT * FROM mirror", FACTS.rows)
COUNTS = Query("SELECT happened, count(*) AS facts FROM mirror GROUP BY happened",
               lambda facts: Counter(row.happened for row in facts.current.values()).items())

MERGE = "strategy: merge, primary_key: id"
MIRROR = f"{MERGE}, batch_expression: seq, on_missing: delete"
# The oldest partition often becomes empty here.
OVERWRITE = "strategy: insert_overwrite, allow_shrink: true"


class Model:
    def __init__(self, name, settings, query, rule, shown="*"):
        self.name, self.query, self.rule, self.shown = name, query, rule, shown
        self.block = f"DEFINE MART {name} {{{settings}}} AS ({query.sql})"
        self.rows = Counter()

    def load(self, facts):
        self.rows = self.rule(self.rows, Counter(self.query.rows(facts)))

    def expected_rows(self):
        width = None if self.shown == "*" else len(self.shown.split(","))
        return [row[:width] for row in self.rows.elements()]


def models_without_history():
    return [
        Model("as_view", "materialization: view", FACTS, rules.equal_the_query),
        Model("as_table", "materialization: table", VALUES, rules.equal_the_query),
        Model("append_key", "strategy: append, primary_key: id", FACTS, rules.append_by_key),
        Model("append_key_cursor", "strategy: append, primary_key: id, batch_expression: seq", FACTS,
              rules.append_by_key),
        Model("append_rows", "strategy: append", VALUES, rules.append_whole_rows),
        Model("append_rows_cursor", "strategy: append, batch_expression: seq", STAMPED, rules.append_whole_rows),
        Model("merge_keep", MERGE, FACTS, rules.merge),
        Model("merge_delete", f"{MERGE}, on_missing: delete", FACTS, rules.equal_the_query),
        Model("merge_void", f"{MERGE}, delete_when: v = 'void'", FACTS, rules.merge_unless_void),
        Model("merge_cursor", f"{MERGE}, batch_expression: seq", FACTS, rules.merge),
        Model("merge_log", f"{MERGE}, tie_breaker: seq", LOG, rules.merge_greatest),
        Model("merge_log_cursor", f"{MERGE}, batch_expression: seq", LOG, rules.merge_greatest),
        Model("merge_copies", f"{MERGE}, snapshot_by: copied, on_missing: keep", COPIES, rules.merge_greatest, "id, v"),
        Model("merge_newest_copy", f"{MERGE}, snapshot_by: copied, on_missing: delete", COPIES, rules.newest_copy,
              "id, v"),
        Model("mirror", MIRROR, FACTS, rules.equal_the_query),
        Model("second_mirror", f"{MIRROR}, reconcile: never", MIRRORED, rules.equal_the_query),
        Model("by_value", f"{OVERWRITE}, partition_by: v", VALUES, rules.equal_the_query),
        Model("by_day", f"{OVERWRITE}, partition_by: happened, granularity: day", MIRRORED, rules.equal_the_query),
        Model("by_month", f"{OVERWRITE}, partition_by: happened, granularity: month", FACTS, rules.equal_the_query),
        Model("recent_days", f"{OVERWRITE}, partition_by: happened, granularity: day, lookback: 2 days", DATED,
              rules.DaysWithLookback(2)),
        Model("counted", "strategy: incremental, increment_by: happened, allow_shrink: true", COUNTS,
              rules.equal_the_query),
    ]


class TemporalModel:
    """Has the settings of a random mapped table with a single track."""

    def __init__(self, random, name, strategy):
        self.name, self.shown = name, "id, valid_from, valid_to, a, b"
        self.source = source = Source(random, name, strategy, ["a", "b"])
        source.overrides = {}
        source.tracks = source.make_tracks()

        mapped = source.mapping()
        ignored = [mapped[setting] for setting in ("tie_breaker", "delete_when") if setting in mapped]
        temporal = {"ingestion_strategy": mapped.get("ingestion_strategy"), "ignore": ignored,
                    "effective_timestamp": mapped.get("entity_effective_timestamp_expression")}
        settings = {setting: mapped[setting] for setting in mapped.keys() & {
            "snapshot_by", "batch_expression", "tie_breaker", "delete_when", "on_missing"}}
        settings.update(primary_key="id", temporal={setting: value for setting, value in temporal.items() if value})
        columns = ", ".join(filter(None, ["id", "a", "b", source.time, source.cursor, *ignored]))
        self.block = (f"DEFINE ENTITY {name} {yaml.safe_dump(settings, default_flow_style=True, width=1000)}"
                      f"AS (SELECT {columns} FROM stage.{name} WHERE {mapped.get('where', 'true')})")

    def expected_rows(self):
        return [(key, start, end, *values)
                for view, key, start, end, values in entity_views(self.source.tracks, ["a", "b"]) if view == "scd2"]


def create(project, models, tables_sql):
    project.write("models/all.sql", "\n\n".join(model.block for model in models))
    project.sql(f"CREATE SCHEMA stage; {tables_sql}")


def compare(loader, models, run):
    differences = []
    for model in models:
        found = Counter(loader.rows(f"SELECT {model.shown} FROM dw.{model.name}"))
        expected = Counter(tuple(map(as_text, row)) for row in model.expected_rows())
        assert expected, f"{model.name} should not be empty"
        if found != expected:
            differences += [model.block, f"  lacks {sorted((expected - found).elements(), key=str)}",
                            f"  should not have {sorted((found - expected).elements(), key=str)}"]
    if differences:
        pytest.fail("\n".join([f"after run {run}:", *differences]), pytrace=False)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("through", LOADERS)
def test_models_without_history_agree_with_the_model(project, through, seed):
    random = Random(seed)
    facts, models = rules.Facts(random), models_without_history()
    create(project, models, facts.CREATE_SQL)
    loader = LOADERS[through](project)

    for run in range(RUNS):
        facts.advance(run)
        project.sql(facts.fill_sql())
        for model in models:
            model.load(facts)
        loader.load(run)
        if run == RUNS - 1:
            loader.load_again(run)
        compare(loader, models, run)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("through", LOADERS)
def test_temporal_models_agree_with_the_model(project, through, seed):
    random = Random(seed)
    models = [TemporalModel(random, f"{strategy.lower()}{number}", strategy)
              for strategy in STRATEGIES for number in (1, 2)]
    create(project, models, "".join(model.source.create_sql() for model in models))
    loader = LOADERS[through](project)

    for run in range(RUNS):
        for model in models:
            model.source.advance(run, loader.run_time(run))
        project.sql("BEGIN;" + "".join(model.source.fill_sql() for model in models) + "COMMIT;")
        loader.load(run, full_refresh=random.random() < 0.15)
        if run == RUNS - 1:
            loader.load_again(run)
        compare(loader, models, run)
