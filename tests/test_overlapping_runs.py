"""Runs that overlap, are killed or lose their connection."""

import fcntl
import os
import subprocess
import time

import pytest

from harness.player import play
from harness.program import PATIENCE_SECONDS

GATE = 4711
AT_GATE = f"FROM pg_locks WHERE locktype = 'advisory' AND objid = {GATE} AND NOT granted"
HISTORY = "SELECT item_key, v FROM dw.view_item_hist ORDER BY 1, eff_tmstp"
BEFORE = [("1", "a"), ("2", "x")]
AFTER = [("1", "a"), ("1", "b"), ("2", "x"), ("2", "y")]


class StalledRun:
    """A run that has read its entity's first table and waits, in the second, until the gate opens."""

    def __init__(self, project):
        play(project, f"""
            sql     CREATE SCHEMA stage;
                    CREATE TABLE stage.items AS SELECT 1 AS id, 'a' AS v, TIMESTAMP '@1' AS t;
                    CREATE TABLE stage.others AS SELECT 2 AS id, 'x' AS v;
                    CREATE FUNCTION stage.gate() RETURNS BOOLEAN LANGUAGE sql
                    AS $$ SELECT true FROM pg_advisory_xact_lock_shared({GATE}) $$;
                    CREATE VIEW stage.gated AS SELECT * FROM stage.others WHERE stage.gate()
            entity  item v STRING
            entity  label v STRING
            map     item stage.items INCREMENTAL {{cursor: t, reconcile: never}}
            map     item stage.gated FULL
            map     label stage.items FULL
            run
            sql     UPDATE stage.items SET v = 'b', t = '@2'; UPDATE stage.others SET v = 'y'
        """)
        self._gatekeeper = project.transaction(f"SELECT pg_advisory_xact_lock({GATE})")
        self.run = project.start("run", "item", "--format", "json")
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not project.sql(f"SELECT pid {AT_GATE}"):
            assert self.run.process.poll() is None, self.run.finish()
            assert time.monotonic() < deadline, "the run never read the gated table"

    def open_gate(self):
        self._gatekeeper.rollback()


def assert_still_waiting(running):
    with pytest.raises(subprocess.TimeoutExpired):
        running.process.wait(timeout=0.5)


@pytest.fixture
def stalled(postgres_project):
    return StalledRun(postgres_project)


def test_readers_see_nothing_of_a_load_until_it_ends(postgres_project, stalled):
    assert postgres_project.sql(HISTORY) == BEFORE
    assert postgres_project.sql("SELECT count(*) FROM tidemark.batch_history WHERE row_st = 'R'") == [("2",)]
    stalled.open_gate()
    stalled.run.finish().expect(0)
    assert postgres_project.sql(HISTORY) == AFTER
    assert postgres_project.sql("SELECT DISTINCT row_st FROM tidemark.batch_history") == [("C",)]


def test_a_second_run_waits_and_doubles_nothing(postgres_project, stalled):
    second = postgres_project.start("run", "item", "--format", "json")
    assert_still_waiting(second)
    stalled.open_gate()
    assert stalled.run.finish().expect(0).rows_written > 0
    assert second.finish().expect(0).rows_written == 0
    assert postgres_project.sql(HISTORY) == AFTER


def test_a_second_run_gives_up_and_says_who_holds_the_node(postgres_project, stalled):
    result = postgres_project.command("run", "item", "--lock-timeout", "0").expect(1)
    assert "item" in result.stderr and "tidemark" in result.stderr, result


def test_a_run_on_other_nodes_does_not_wait(postgres_project, stalled):
    assert postgres_project.run("label", "--lock-timeout", "0").node("label")["status"] == "loaded"


def test_a_killed_run_needs_no_clean_up(postgres_project, stalled):
    stalled.run.kill()
    stalled.open_gate()
    assert postgres_project.sql(HISTORY) == BEFORE
    postgres_project.run()
    assert postgres_project.sql(HISTORY) == AFTER
    assert postgres_project.sql("SELECT * FROM tidemark.batch_history WHERE row_st = 'R'") == []


def test_a_cut_connection_leaves_the_old_rows(postgres_project, stalled):
    postgres_project.sql(f"SELECT pg_terminate_backend(pid) {AT_GATE}")
    assert stalled.run.finish().expect(1).node("item")["status"] == "failed"
    stalled.open_gate()
    assert postgres_project.sql(HISTORY) == BEFORE
    postgres_project.run()
    assert postgres_project.sql(HISTORY) == AFTER


def test_a_run_waits_for_a_duckdb_file_or_names_its_holder(duckdb_project):
    play(duckdb_project, """
        sql     CREATE SCHEMA stage; CREATE TABLE stage.items AS SELECT 1 AS id, 'a' AS v
        entity  item v STRING
        map     item stage.items FULL
    """)
    with open(duckdb_project.folder / "warehouse.duckdb", "r+b") as file:
        fcntl.lockf(file, fcntl.LOCK_EX)  # The lock that DuckDB itself takes.
        impatient = duckdb_project.command("run", "--lock-timeout", "0").expect(1)
        assert str(os.getpid()) in impatient.stderr, impatient
        patient = duckdb_project.start("run", "--format", "json")
        assert_still_waiting(patient)
    assert patient.finish().expect(0).rows_written == 1
