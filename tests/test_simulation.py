"""The simulation's short form: one warehouse on each engine meets every kind of fault. scripts/simulate is the long."""

import pytest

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
