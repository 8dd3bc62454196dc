"""Signals, lost locks and closed output."""

import fcntl
import os
import signal
import subprocess
import time

import pytest

from harness.player import play
from harness.program import PATIENCE_SECONDS, PROGRAM

ENDLESS = {
    "duckdb": "SELECT count(*) AS id FROM range(9000000000000) AS t (n) WHERE n % 7 = 9",
    "postgres": "SELECT 1 AS id FROM pg_sleep(3000)",
    "mysql": "SELECT SLEEP(3000) AS id",
    "sqlite": "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i AS id FROM n WHERE i < 0",
}
STATES = "SELECT row_st, count(*) FROM tidemark.batch_history GROUP BY 1 ORDER BY 1"
LOCKS = "FROM pg_locks WHERE locktype = 'advisory'"
ONE_TABLE = """
    sql     CREATE SCHEMA stage; CREATE TABLE stage.items AS SELECT 1 AS id, 'a' AS v
"""


def wait_until(condition, running):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert running.process.poll() is None, running.finish()
        assert time.monotonic() < deadline, "the command never got that far"
        time.sleep(0.02)


def wait_until_signals_are_taken(running):
    """The thread that waits for signals is the program's second."""
    wait_until(lambda: len(os.listdir(f"/proc/{running.process.pid}/task")) > 1, running)
    time.sleep(0.5)


def start_stalled_load(project):
    """Loads `item` once, then starts a run that stays in its second load, with `after` still to come."""
    play(project, """
        sql     CREATE SCHEMA stage; CREATE VIEW stage.items AS SELECT 1 AS id, 'a' AS v
        entity  item v STRING
        map     item stage.items FULL
        model   after {materialization: table}
                SELECT v FROM view_item
        run
    """)
    project.sql(f"CREATE OR REPLACE VIEW stage.items AS SELECT CAST(id AS INT) AS id, 'b' AS v "
                f"FROM ({ENDLESS[project.engine]}) AS slow")
    project.env["TIDEMARK_TRACE"] = "1"
    running = project.start("run", "--format", "json")
    del project.env["TIDEMARK_TRACE"]
    trace = b""
    while b"COMMIT" not in trace.partition(b"'R'")[2]:
        piece = os.read(running.process.stderr.fileno(), 1 << 16)
        assert piece, trace.decode()
        trace += piece
    time.sleep(0.5)
    return running


def load_for_real(project):
    project.sql("CREATE OR REPLACE VIEW stage.items AS SELECT 1 AS id, 'c' AS v")
    project.run()
    assert project.sql("SELECT v FROM dw.view_item_hist ORDER BY eff_tmstp") == [("a",), ("c",)]
    assert project.sql(STATES) == [("C", "2"), ("F", "1")]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["SIGINT", "SIGTERM"])
def test_a_signal_rolls_back_and_reports(project, number):
    running = start_stalled_load(project)
    running.process.send_signal(number)
    result = running.finish().expect(1)
    assert [(node["status"], node["reason"]) for node in map(result.node, ["item", "after"])] == [
        ("failed", "the command was interrupted"), ("skipped", "the command was interrupted")]
    assert project.sql(STATES) == [("C", "1"), ("F", "1")]
    load_for_real(project)


def test_the_next_run_marks_a_killed_one_as_failed(project):
    start_stalled_load(project).kill()
    assert project.sql(STATES) == [("C", "1"), ("R", "1")]
    if project.engine == "postgres":
        project.sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
                    "WHERE wait_event = 'PgSleep' AND datname = current_database()")
    load_for_real(project)


def test_a_signal_stops_sql_and_undoes_its_transaction(project):
    project.sql("CREATE TABLE t (id BIGINT)")
    running = project.start("sql", f"BEGIN; INSERT INTO t VALUES (1); {ENDLESS[project.engine]}; COMMIT")
    wait_until_signals_are_taken(running)
    running.process.terminate()
    assert "interrupted" in running.finish().expect(1).stderr
    assert project.sql("SELECT * FROM t") == []


def test_a_signal_stops_the_read_of_a_source(duckdb_project, source):
    duckdb_project.write("models/slow.sql", f"""
        DEFINE TABLE slow
            source: {{connection: app, query: "{ENDLESS[source.kind]}"}}
    """)
    running = duckdb_project.start("run", "--format", "json")
    wait_until_signals_are_taken(running)
    time.sleep(1)
    running.process.terminate()
    assert "interrupted" in running.finish().expect(1).stderr


def test_a_signal_ends_the_wait_for_a_lock(duckdb_project):
    play(duckdb_project, ONE_TABLE)
    with open(duckdb_project.folder / "warehouse.duckdb", "r+b") as file:
        fcntl.lockf(file, fcntl.LOCK_EX)
        running = duckdb_project.start("run", "--lock-timeout", "3000")
        wait_until_signals_are_taken(running)
        running.process.terminate()
        assert "interrupted" in running.finish().expect(1).stderr


def test_a_second_signal_does_not_wait_for_the_clean_up(postgres_project):
    running = start_stalled_load(postgres_project)
    postgres_project.transaction("SELECT * FROM tidemark.batch_history WHERE row_st = 'R' FOR UPDATE NOWAIT"
                                 "; LOCK TABLE tidemark.runs")
    running.process.terminate()
    wait_until(lambda: postgres_project.sql("SELECT 1 FROM pg_locks WHERE NOT granted"), running)
    time.sleep(0.2)
    running.process.terminate()
    running.finish().expect(128 + signal.SIGTERM)


def test_no_worker_commits_once_the_locks_are_lost(postgres_project):
    project = postgres_project
    play(project, ONE_TABLE + "\n".join(f"""
    model   {name} {{materialization: table}}
            SELECT id FROM stage.items, pg_advisory_xact_lock_shared(7)""" for name in ("one", "two")))
    gate = project.transaction("SELECT pg_advisory_xact_lock(7)")
    running = project.start("run", "--jobs", "2", "--format", "json")
    wait_until(lambda: len(project.sql(f"SELECT pid {LOCKS} AND NOT granted")) == 2, running)
    project.sql(f"SELECT pg_terminate_backend(min(pid), 60000) {LOCKS} AND granted AND objid <> 7")
    gate.rollback()
    result = running.finish().expect(1)
    assert [node["status"] for node in result.json["nodes"]] == ["failed", "failed"], result
    assert "locks was lost" in result.stderr
    assert project.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'dw'") == []


def test_overlapping_selections_in_any_order_all_finish(postgres_project):
    play(postgres_project, ONE_TABLE + "\n".join(f"""
    model   {name} {{strategy: append}}
            SELECT id FROM stage.items, pg_sleep(0.05)""" for name in "abc"))
    runs = [postgres_project.start("run", "--format", "json", *names) for names in ("ab", "bc", "ca", "cba", "ba")]
    written = sum(running.finish().expect(0).rows_written for running in runs)
    stored = postgres_project.sql("SELECT id FROM dw.a UNION ALL SELECT id FROM dw.b UNION ALL SELECT id FROM dw.c")
    assert len(stored) == written >= 3


@pytest.mark.parametrize("output", ["unread", "closed"])
def test_a_run_outlives_its_output(duckdb_project, output):
    play(duckdb_project, ONE_TABLE + """
    model   first {materialization: table}
            SELECT v FROM stage.items
    model   second {materialization: table}
            SELECT v FROM first
    """)
    reader, writer = os.pipe()
    os.close(reader)
    closing = ">&- 2>&-" if output == "closed" else ""
    subprocess.run(["sh", "-c", f'"$0" run {closing}', PROGRAM], cwd=duckdb_project.folder, stdout=writer,
                   stderr=writer, timeout=PATIENCE_SECONDS)
    os.close(writer)
    assert duckdb_project.sql("SELECT v FROM dw.second") == [("a",)]
