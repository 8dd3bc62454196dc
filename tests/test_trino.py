"""What only an engine without transactions has to show: kills, readers and files."""

import re
from pathlib import Path

import pytest

from harness import built
from harness.gateway import Fault, watching
from harness.player import play

ITEMS = """
    sql     CREATE SCHEMA stage; CREATE TABLE stage.items (id INT, v TEXT, t TIMESTAMP)
    sql     INSERT INTO stage.items VALUES (1, 'a', '@1'), (2, 'x', '@1')
"""
DAYS = ITEMS + """
    sql     INSERT INTO stage.items VALUES (3, 'a', '@2'), (4, 'a', '@3')
    model   copied {strategy: merge, primary_key: id}
            SELECT * FROM stage.items
    model   daily {strategy: insert_overwrite, partition_by: t, granularity: day}
            SELECT * FROM copied
    run
"""
WRITE = re.compile(r'(?:MERGE INTO|INSERT INTO|DELETE FROM|UPDATE|CREATE (?:OR REPLACE )?(?:TABLE|VIEW))'
                   r'(?: IF NOT EXISTS)? "(?!_tm_scratch)\w+"\."(?!lease)(\w+)"')


def killed_before_write(project, number):
    """Whether the run got as far as that write, counted from 0."""
    writes, running = [], []

    def kill_there(statement):
        if WRITE.match(statement):
            writes.append(statement)
        if len(writes) > number:
            running[0].kill()
            return Fault(0)
        return None

    with watching(project, kill_there):
        running.append(project.start("run", "--jobs", 1))
        result = running[0].finish()
    assert len(writes) > number or result.status == 0, result
    return len(writes) > number


def test_a_kill_between_any_two_writes_is_mended_by_the_next_run(trino_project):
    """Each round has a key of its own. Its version moves to a late row, which makes a repeat of the first."""
    keys = range(10, 22)
    play(trino_project, ITEMS + f"""
    sql     INSERT INTO stage.items VALUES {", ".join(f"({key}, 'b', '@5')" for key in keys)}
    sql     CREATE TABLE stage.log AS SELECT *, 0 AS seq FROM stage.items
    entity  item v STRING
    map     item stage.log INCREMENTAL {{cursor: seq, time: t, reconcile: never}}
    model   spans {{strategy: insert_overwrite, partition_by: item_key}}
            SELECT item_key, min(valid_from) AS since FROM view_item_scd2 GROUP BY item_key
    run
    """)
    rounds = []
    for key in keys:
        rounds.append(key)
        play(trino_project, f"sql INSERT INTO stage.log VALUES ({key}, 'b', '@2', {key})")
        was_killed = killed_before_write(trino_project, len(rounds) - 1)
        play(trino_project, f"""
            run
            expect  SELECT since FROM dw.spans WHERE item_key = '{key}'
                    @2
        """)
        if not was_killed:
            break
    assert not was_killed and len(rounds) > 5
    play(trino_project, f"""
        sql     INSERT INTO stage.log VALUES {", ".join(f"({key}, 'c', '@3', 99)" for key in rounds)}
        run
        expect  SELECT valid_from, v, count(*) FROM dw.view_item_scd2 WHERE item_key BETWEEN '10' AND '{rounds[-1]}'
                AND length(item_key) = 2 GROUP BY 1, 2
                ----
                @2 | b | {len(rounds)}
                @3 | c | {len(rounds)}
                @5 | b | {len(rounds)}
    """)


@pytest.mark.parametrize("number", [4, 10, 11, 13, 17])
def test_a_first_run_that_is_killed_needs_no_clean_up(trino_project, number):
    play(trino_project, ITEMS + """
    entity  item v STRING
    map     item stage.items INCREMENTAL {cursor: t}
    """)
    assert killed_before_write(trino_project, number)
    play(trino_project, """
        run
        expect  SELECT * FROM dw.view_item_hist
                1 | @1 | a
                2 | @1 | x
        expect  SELECT count(*) FROM information_schema.schemata WHERE schema_name LIKE '%scratch%'
                0
    """)


def test_each_table_changes_in_one_statement_and_no_reader_misses_a_day(trino_project):
    play(trino_project, DAYS + """
    sql     UPDATE stage.items SET v = 'b' WHERE id < 3; INSERT INTO stage.items VALUES (5, 'b', '@1')
    """)
    counts, written = [], []
    with trino_project.server.session(trino_project.catalog) as reader:
        def read(statement):
            if table := WRITE.match(statement):
                written.append(table[1])
                counts.append(reader.execute("SELECT count(*) FROM dw.daily WHERE day(t) = 1")[0][0])

        with watching(trino_project, read):
            trino_project.run("--jobs", 1)
    assert {"copied", "daily"} <= set(written) and len(written) == len(set(written)), written
    assert written.index("daily") < written.index("nodes") < written.index("marks")
    assert set(counts) == {2, 3} and counts == sorted(counts)


def test_a_small_load_reads_and_rewrites_only_its_own_partition(trino_project):
    play(trino_project, DAYS)
    files = 'SELECT file_path FROM dw."daily$files" WHERE content = 0'
    before = {path for path, in trino_project.sql(files)}
    assert sorted(re.search(r"t_day=2024-01-(\d+)", path)[1] for path in before) == ["01", "02", "03"]

    # A load that opened the other days' files would fail.
    hidden = [Path(path.removeprefix("file:")) for path in before if "2024-01-03" not in path]
    for path in hidden:
        path.rename(path.with_suffix(".hidden"))
    play(trino_project, "sql UPDATE stage.items SET v = 'b' WHERE id = 4\nrun\nnode daily loaded 2")
    for path in hidden:
        path.with_suffix(".hidden").rename(path)

    added = {path for path, in trino_project.sql(files)} - before
    assert len(added) == 1 and "t_day=2024-01-03" in added.pop()
    assert trino_project.sql("SELECT id, v FROM dw.daily WHERE id > 2 ORDER BY 1") == [("3", "a"), ("4", "b")]


def test_tidy_leaves_one_file_and_erase_no_snapshot_with_the_key(trino_project):
    def snapshots():
        return [number for number, in trino_project.sql('SELECT snapshot_id FROM dw."copied$snapshots"')]

    play(trino_project, DAYS + """
    sql     UPDATE stage.items SET v = 'b' WHERE id = 2
    run
    tidemark tidy
    expect  SELECT count(*) FROM dw."copied$files" WHERE content = 0
            1
    """)
    assert len(snapshots()) > 2
    play(trino_project, "tidemark tidy --keep 0\nrerun")
    assert len(snapshots()) == 1
    play(trino_project, """
        tidemark erase copied 1
        expect  SELECT sum(record_count) FROM dw."copied$files" WHERE content = 0
                3
    """)
    assert len(snapshots()) == 1


def test_a_script_that_was_refused_does_not_keep_the_lease(trino_project):
    play(trino_project, ITEMS + """
    model   copied {strategy: merge, primary_key: id}
            SELECT * FROM stage.items
    build
    sql     INSERT INTO stage.items VALUES (1, 'other', '@1')
    cron    fails
    says    conflict
    sql     DELETE FROM stage.items WHERE v = 'other'
    """)
    built.run_recurring(trino_project).expect(0)
    play(trino_project, "rerun --lock-timeout 0\nexpect SELECT count(*) FROM dw.copied\n        2")
