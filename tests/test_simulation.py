"""The simulation's short form: one warehouse on each engine meets every kind of fault. scripts/simulate is the long."""

import pytest

from harness.player import play
from harness.project import ENGINES
from simulation.faults import FAULTS
from simulation.server import FragileServer
from simulation.world import World


@pytest.fixture(scope="module")
def fragile_server():
    with FragileServer() as server:
        yield server


@pytest.mark.parametrize("engine", ENGINES)
def test_nodes_are_old_or_new_after_a_fault_and_right_after_a_run(engine, fragile_server, tmp_path):
    with World(engine, 0, tmp_path, fragile_server) as world:
        for at in range(0, len(FAULTS), 2):
            world.play_schedule(FAULTS[at:at + 2])
        assert world.tally["runs cut short"] >= 2, world.events


def test_a_dropped_copy_keeps_its_deletion_when_the_copy_before_loses_the_key(project):
    play(project, """
        sql     CREATE SCHEMA stage; CREATE TABLE stage.items (id INT, v TEXT, t TIMESTAMP);
                INSERT INTO stage.items VALUES (1, 'a', '@1'), (2, 'x', '@1'), (1, 'gone', '@2'), (2, 'x', '@2')
        entity  item v STRING
        map     item stage.items FULL {snapshot_by: t, delete_when: v = 'gone'}
        run
        sql     DELETE FROM stage.items WHERE id = 1 OR t = '@2'
        run
        expect  SELECT * FROM dw.view_item_hist
                1 | @2 | NULL
                2 | @1 | x
    """)
