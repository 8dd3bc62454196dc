"""Plays one warehouse for each seed and engine, and prints what was done. A seed that fails does not stop the rest."""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from harness.project import ENGINES
from simulation.faults import FAULTS, kill
from simulation.server import FragileServer
from simulation.world import World

LANES = 10
SEQUENCES = 6


def play(engine, seed, server):
    with tempfile.TemporaryDirectory() as folder, World(engine, seed, Path(folder), server, LANES) as world:
        for _ in range(SEQUENCES):
            world.play_schedule(world.random.choices([kill, *FAULTS], k=world.random.choice([1, 1, 1, 2])))
        return world.tally + Counter(warehouses=1, nodes=len(world.nodes))


def main():
    parser = argparse.ArgumentParser(prog="scripts/simulate", description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("last", type=int, help="the last seed")
    parser.add_argument("--engine", choices=ENGINES, help="only this one")
    options = parser.parse_args()
    total = Counter()
    with FragileServer() as server:
        for seed in range(options.first, options.last + 1):
            for engine in [options.engine] if options.engine else ENGINES:
                try:
                    tally = play(engine, seed, server)
                    print(f"seed {seed} on {engine}: {tally['schedules']} schedules", flush=True)
                except AssertionError as error:
                    tally = Counter(failures=1)
                    print(f"seed {seed} on {engine} FAILED: {error}", flush=True)
                total += tally
    for name, count in sorted(total.items()):
        print(f"{count:8} {name}")
    return 1 if total["failures"] else 0


sys.exit(main())
