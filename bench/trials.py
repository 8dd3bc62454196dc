"""Times a workload's contenders in turn, so that a busy spell of the machine falls on all of them."""
import statistics
import sys
from contextlib import ExitStack

from bench.process import CommandFailed, Sample, measure
from bench.results import SLOW_SECONDS, Result
from bench.sites import Engine, Site
from bench.workload import Contender, Workload, WrongResult


class Trials:
    """One contender's samples. A problem or a slow sample ends them."""

    def __init__(self, contender: Contender, start: Site, repeats: int) -> None:
        self.contender = contender
        self.start = start  # What each trial copies.
        self.repeats = repeats
        self.samples: list[Sample] = []
        self.outcome = ""
        self.problem: str | None = None

    def finished(self) -> bool:
        return self.problem is not None or any(sample.seconds > SLOW_SECONDS for sample in self.samples)

    def add(self, site: Site, kept_sites: ExitStack) -> None:
        try:
            if self.contender.prime and not self.samples:
                self.contender.prime(site)
                if self.repeats > 1:
                    self.start = kept_sites.enter_context(site.engine.site(f"primed_{id(self)}", copy_of=site))
            sample = measure(self.contender.prepare(site))
            if not self.samples:
                self.outcome = str(self.contender.outcome(site, sample.output))
            self.samples.append(sample)
        except (CommandFailed, WrongResult) as error:
            self.problem = str(error)

    def result(self, workload: str, engine: str, scale: float) -> Result:
        result = Result(workload, engine, self.contender.name, scale, len(self.samples), self.outcome, self.problem)
        if not self.problem:
            result.seconds = statistics.median(sample.seconds for sample in self.samples)
            result.peak_mb = max(sample.peak_mb for sample in self.samples)
        return result


def time_workload(workload: Workload, engine: Engine, scale: float, repeats: int) -> list[Result]:
    settings = workload.duckdb_settings if engine.name == "duckdb" else {}
    with workload.surroundings(), engine.site("generated") as generated, ExitStack() as kept_sites:
        print(f"{workload.name} on {engine.name}: generating", file=sys.stderr)
        workload.generate(generated, scale)
        engine.settle(generated)
        contenders = [Trials(each, generated, repeats) for each in workload.contenders]
        for repeat in range(1, repeats + 1):
            for trials in contenders:
                if trials.finished():
                    continue
                print(f"{workload.name} on {engine.name}: {trials.contender.name}, {repeat}/{repeats}", file=sys.stderr)
                # Every trial has the same name, because the peers keep paths and database names in their state.
                with engine.site("trial", copy_of=trials.start, settings=settings) as site:
                    trials.add(site, kept_sites)
    return [trials.result(workload.name, engine.name, scale) for trials in contenders]
