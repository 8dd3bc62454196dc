"""Times a workload's contenders in turn, so that a busy spell of the machine falls on all of them."""
import statistics
import sys
from dataclasses import dataclass

from bench.process import CommandFailed, Sample, measure
from bench.sites import Engine, Site
from bench.workload import Contender, Workload, WrongResult


@dataclass
class Result:
    workload: str
    engine: str
    contender: str
    seconds: float | None = None  # The median.
    peak_mb: float | None = None  # The greatest.
    time_ratio: float | None = None  # To Tidemark's.
    memory_ratio: float | None = None
    problem: str | None = None


class Trials:
    """One contender's samples. The first problem ends them."""

    def __init__(self, contender: Contender) -> None:
        self.contender = contender
        self.samples: list[Sample] = []
        self.outcome: object = None
        self.problem: str | None = None

    def add(self, site: Site) -> None:
        try:
            sample = measure(self.contender.prepare(site))
            if not self.samples:
                self.outcome = self.contender.outcome(site, sample.output)
            self.samples.append(sample)
        except (CommandFailed, WrongResult) as error:
            self.problem = str(error)

    def result(self, workload: str, engine: str, tidemark: "Trials") -> Result:
        result = Result(workload, engine, self.contender.name, problem=self.problem)
        if self.problem:
            return result
        result.seconds, result.peak_mb = self.seconds(), self.peak_mb()
        if tidemark.problem or self is tidemark:
            return result
        if self.outcome != tidemark.outcome:
            result.problem = f"its rows are {self.outcome}, and Tidemark's are {tidemark.outcome}"
        else:
            result.time_ratio = self.seconds() / tidemark.seconds()
            result.memory_ratio = self.peak_mb() / tidemark.peak_mb()
        return result

    def seconds(self) -> float:
        return statistics.median(sample.seconds for sample in self.samples)

    def peak_mb(self) -> float:
        return max(sample.peak_mb for sample in self.samples)


def time_workload(workload: Workload, engine: Engine, scale: float, repeats: int) -> list[Result]:
    contenders = [Trials(each) for each in workload.contenders if each.is_installed()]
    settings = workload.duckdb_settings if engine.name == "duckdb" else {}
    with workload.surroundings(), engine.site("generated") as generated:
        print(f"{workload.name} on {engine.name}: generating", file=sys.stderr)
        workload.generate(generated, scale)
        engine.settle(generated)
        for repeat in range(1, repeats + 1):
            for trials in contenders:
                if trials.problem:
                    continue
                print(f"{workload.name} on {engine.name}: {trials.contender.name}, {repeat}/{repeats}", file=sys.stderr)
                with engine.site("trial", copy_of=generated, settings=settings) as site:
                    trials.add(site)
    return [trials.result(workload.name, engine.name, contenders[0]) for trials in contenders]
