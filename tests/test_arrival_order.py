"""Incremental equals full: three rows give one timeline in every order and split."""

import itertools

import pytest

from harness.player import play

ROWS = ("'a', '@1'", "'b', '@2'", "'a', '@3'")
# Each key gets its rows in runs of its own choosing, so three runs cover every order and split at once.
SCHEDULES = list(itertools.product(range(3), repeat=len(ROWS)))


@pytest.mark.parametrize("strategy", [
    "FULL_LOG {time: t}",
    "INCREMENTAL {cursor: t}",
    "INCREMENTAL {time: t, cursor: landed, reconcile: never}",
    "TRANSACTIONAL {cursor: t}",
    "TRANSACTIONAL {time: t, cursor: landed, reconcile: never}",
])
def test_every_order_and_split_gives_the_same_timeline(project, strategy):
    play(project, f"""
        sql     CREATE SCHEMA stage; CREATE TABLE stage.items (id INT, v TEXT, t TIMESTAMP, landed INT)
        entity  item v STRING
        map     item stage.items {strategy}
    """)
    for run in range(3):
        values = ", ".join(
            f"({key}, {row}, {run})"
            for key, schedule in enumerate(SCHEDULES) for row, due in zip(ROWS, schedule) if due == run)
        play(project, f"sql INSERT INTO stage.items VALUES {values}\nrun")
    play(project, f"""
        rerun
        expect  SELECT valid_from, valid_to, v, count(*) FROM dw.view_item_scd2 GROUP BY 1, 2, 3
                @1 | @2   | a | {len(SCHEDULES)}
                @2 | @3   | b | {len(SCHEDULES)}
                @3 | NULL | a | {len(SCHEDULES)}
    """)
