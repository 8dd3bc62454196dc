"""What a workload must provide. A new one is a module in workloads/, listed in that package."""
import shutil
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field

from bench.process import Command
from bench.sites import ENGINES, Site

TIDEMARK = "tidemark"
PLAIN_SQL = "plain SQL"
# Ends the name of a workload that is another at ten times the size.
TEN_TIMES = "-10x"


class WrongResult(Exception):
    pass


@dataclass(frozen=True)
class Contender:
    """One way of doing a workload. Each trial gives it a fresh copy of the generated data."""

    name: str
    # Does what little each trial needs first, and gives the command that is timed.
    prepare: Callable[[Site], Command]
    # Sums up the rows that the command left, given its output. It must be equal for all of a workload's contenders.
    # May raise WrongResult.
    outcome: Callable[[Site, str], object]
    # A contender is left out when this program is not on PATH.
    program: str | None = None
    # Brings the generated data to where the timed command starts. It is done once, and trials get copies.
    prime: Callable[[Site], None] | None = None

    def is_installed(self) -> bool:
        return self.program is None or shutil.which(self.program) is not None


@dataclass(frozen=True)
class Workload:
    name: str
    # Fills the warehouse and the project folder. The number scales the rows; 1 is the full size.
    generate: Callable[[Site, float], None]
    contenders: list[Contender]
    engines: tuple[str, ...] = tuple(ENGINES)
    # Added to the connection of the timed commands, on DuckDB.
    duckdb_settings: dict[str, str] = field(default_factory=dict)
    # Lasts from before `generate` until after the last trial: for what trials share, such as a source's server.
    surroundings: Callable[[], AbstractContextManager[None]] = nullcontext
