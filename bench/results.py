"""What was measured, gathered over any number of invocations."""
import json
import os
import platform
from dataclasses import asdict, dataclass
from pathlib import Path

from bench.process import CORES
from bench.workload import TEN_TIMES, TIDEMARK

# A contender that takes longer is not run again.
SLOW_SECONDS = 5


@dataclass
class Result:
    workload: str
    engine: str
    contender: str
    scale: float
    trials: int
    outcome: str  # Equal for contenders whose rows agree.
    problem: str | None
    seconds: float = 0  # The median.
    peak_mb: float = 0  # The greatest.


def this_machine() -> str:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    return f"{platform.system()} on {platform.machine()}, {CORES} cores, {memory:.0f} GB of memory"


class Results:
    """The latest result of each workload, engine and contender. Only results of one scale are compared."""

    def __init__(self, file: Path | None) -> None:
        self.file = file
        self.machine = this_machine()
        self.latest: dict[tuple[str, str, str], Result] = {}
        if file and file.exists():
            stored = json.loads(file.read_text())
            self.machine = stored["machine"]
            self.remember([Result(**fields) for fields in stored["results"]])

    def remember(self, results: list[Result]) -> None:
        self.latest.update({(each.workload, each.engine, each.contender): each for each in results})

    def add(self, results: list[Result]) -> None:
        self.remember(results)
        if self.file:
            stored = {"machine": this_machine(), "results": [asdict(each) for each in self.latest.values()]}
            self.file.write_text(json.dumps(stored, indent=2) + "\n")

    def of(self, workloads: list[str]) -> list[Result]:
        found = [each for each in self.latest.values() if each.workload in workloads]
        return sorted(found, key=lambda each: (workloads.index(each.workload), each.engine, each.contender != TIDEMARK))

    def counterpart(self, result: Result, workload: str, contender: str) -> Result | None:
        other = self.latest.get((workload, result.engine, contender))
        return other if other and other is not result and not other.problem and other.scale == result.scale else None

    def tidemark(self, result: Result) -> Result | None:
        return self.counterpart(result, result.workload, TIDEMARK)

    def tenth(self, result: Result) -> Result | None:
        return self.counterpart(result, result.workload.removesuffix(TEN_TIMES), result.contender)

    def problem(self, result: Result) -> str | None:
        tidemark = self.tidemark(result)
        if not result.problem and tidemark and tidemark.outcome != result.outcome:
            return f"its rows are {result.outcome}, and Tidemark's are {tidemark.outcome}"
        return result.problem
