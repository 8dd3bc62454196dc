"""A statement on Trino takes a good part of a second, so their number is what a small load costs."""

import re

from harness.gateway import watching
from harness.player import play

COMPUTED = "key: id + 0, attributes: [{id: v, from: lower(v)}]"
MAPPINGS = {
    "state": f"stage.items FULL {{{COMPUTED}}}",
    "whole_log": "stage.items FULL_LOG {time: t}",
    "log": f"stage.items INCREMENTAL {{time: t, cursor: seq, delete_when: v = 'gone', {COMPUTED}}}",
    "undated": "stage.items INCREMENTAL {cursor: seq, delete_when: v = 'gone'}",
    "events": "stage.items TRANSACTIONAL {cursor: t}",
    "state_of_model": "copied FULL {time: t}",
    "log_of_model": f"copied INCREMENTAL {{time: t, cursor: seq, {COMPUTED}}}",
}
ITEMS = """
    sql     CREATE SCHEMA stage; CREATE TABLE stage.items (id INT, v TEXT, t TIMESTAMP, seq INT)
    sql     INSERT INTO stage.items VALUES (1, 'a', '@1', 1), (2, 'x', '@1', 1)
"""
NODE_WRITE = re.compile(r'(?:MERGE|INSERT) INTO "\w+"\."(\w+?)(?:_[0-9a-f]{8}_\w+)?"')
TIMED = re.compile(r'"lease"|TABLE "tidemark"\."(nodes|marks)"')


def statements_of_run(project):
    """Without those that a run repeats as time passes."""
    sent = []
    with watching(project, sent.append):
        project.run("--jobs", 1)
    return [statement for statement in sent if not TIMED.search(statement)]


def split_by_node(statements, nodes):
    """Each node has all since the last write of the one before. The run's own start and end are under None."""
    start = next(at for at, statement in enumerate(statements) if statement.startswith("CREATE SCHEMA")) + 1
    found, pending = {None: statements[:start], **{node: [] for node in nodes}}, []
    for statement in statements[start:]:
        pending.append(statement)
        if (write := NODE_WRITE.match(statement)) and write[1] in nodes:
            found[write[1]] += pending
            pending = []
    found[None] += pending
    return found


def test_a_one_track_entity_takes_at_most_six_and_an_idle_project_a_constant_number(trino_project):
    play(trino_project, ITEMS + f"""
    entity  state v STRING
    map     state {MAPPINGS["state"]}
    run
    """)
    idle = statements_of_run(trino_project)
    for name, mapping in MAPPINGS.items():
        play(trino_project, f"entity {name} v STRING\nmap {name} {mapping}")
    play(trino_project, """
        model   copied {strategy: merge, primary_key: id}
                SELECT * FROM stage.items
        model   reader {strategy: merge, primary_key: log_key}
                SELECT log_key, v FROM view_log UNION ALL SELECT undated_key, v FROM view_undated WHERE FALSE
        run
    """)
    assert len(statements_of_run(trino_project)) == len(idle) <= 9, idle

    play(trino_project, "sql UPDATE stage.items SET v = 'b', t = '@2', seq = 2 WHERE id = 1")
    by_node = split_by_node(statements_of_run(trino_project), [*MAPPINGS, "copied", "reader"])
    counts = {name: len(by_node[name]) for name in MAPPINGS}
    assert all(0 < count <= 6 for count in counts.values()), counts
    assert len(by_node[None]) <= len(idle) + 4, by_node[None]
    values = " UNION ALL ".join(f"SELECT v FROM dw.view_{name} WHERE {name}_key = '1'" for name in MAPPINGS)
    assert trino_project.sql(f"{values} UNION ALL SELECT v FROM dw.reader WHERE log_key = '1'") == [("b",)] * 8
    # Idle runs count too: two with one entity, and three with seven.
    assert trino_project.sql("SELECT count(*) FROM tidemark.batch_history WHERE row_st = 'C'") == [("23",)]


def test_a_change_log_is_written_only_for_a_dependant_that_is_left_behind(trino_project):
    play(trino_project, ITEMS + """
    entity  item v STRING
    map     item stage.items FULL
    model   reader {strategy: merge, primary_key: item_key}
            SELECT * FROM view_item
    run
    """)
    (log,), = trino_project.sql("SELECT table_name FROM information_schema.tables WHERE table_name LIKE 'item%changes'")
    play(trino_project, f"""
        sql     UPDATE stage.items SET v = 'b' WHERE id = 1
        run     item
        expect  SELECT DISTINCT _tm_key FROM tidemark.{log}
                1
        sql     UPDATE stage.items SET v = 'y' WHERE id = 2
        run
        node    reader loaded 2
        says    reads only the changed part
        sql     UPDATE stage.items SET v = 'c' WHERE id = 1
        run
        node    reader loaded 1
        says    reads only the changed part
        expect  SELECT _tm_key FROM tidemark.{log}
    """)
