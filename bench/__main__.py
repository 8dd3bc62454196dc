"""Times each workload as whole processes, for Tidemark and its rivals, and checks that their rows agree.

docs/benchmark.md gives the method. The exit status is 1 if a contender failed or the rows differ.
"""
import argparse
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from bench.page import publish
from bench.process import CommandFailed
from bench.report import as_table
from bench.results import SLOW_SECONDS, Result, Results
from bench.sites import ENGINES
from bench.trials import time_workload
from bench.workload import Workload
from bench.workloads import GROUPS, WORKLOADS

PAGE = Path(__file__).parent.parent / "docs" / "benchmark.md"


def option_name(contender: str) -> str:
    return contender.lower().replace(" ", "-")


def parse_options() -> argparse.Namespace:
    contenders = sorted({option_name(each.name) for workload in WORKLOADS.values() for each in workload.contenders})
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--group", nargs="+", choices=GROUPS, default=[], help="default: all, unless --workload")
    parser.add_argument("--workload", nargs="+", choices=WORKLOADS, default=[], metavar="NAME",
                        help="any of %(choices)s")
    parser.add_argument("--contender", nargs="+", choices=contenders, default=contenders, help="default: all")
    parser.add_argument("--engine", nargs="+", choices=ENGINES, default=list(ENGINES), help="default: all")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the numbers of rows (default: 1)")
    parser.add_argument("--repeats", type=int, default=3,
                        help=f"trials of a contender that takes under {SLOW_SECONDS} s (default: 3)")
    parser.add_argument("--json", type=Path, metavar="FILE", help="add the results to this file, after each workload")
    parser.add_argument("--publish", type=Path, nargs="?", const=PAGE, metavar="PAGE",
                        help="time nothing, and put the results of --json in this page (default: docs/benchmark.md)")
    options = parser.parse_args()
    if not options.scale > 0 or options.repeats < 1:
        parser.error("--scale and --repeats must be greater than 0")
    if options.publish and not (options.json and options.json.is_file() and options.publish.is_file()):
        parser.error("--publish needs a page, and a file of results in --json, that exist")
    return options


def chosen_workloads(options: argparse.Namespace) -> list[Workload]:
    """Each has only the contenders that were asked for and are installed. Says which are not."""
    names = [each.name for group in options.group for each in GROUPS[group]] + options.workload
    workloads, lacking = [], set()
    for name in dict.fromkeys(names or WORKLOADS):
        wanted = [each for each in WORKLOADS[name].contenders if option_name(each.name) in options.contender]
        lacking |= {each.name for each in wanted if not each.is_installed()}
        workloads.append(replace(WORKLOADS[name], contenders=[each for each in wanted if each.is_installed()]))
    if lacking:
        print(f"Not timed, because not on PATH: {', '.join(sorted(lacking))}\n")
    return [each for each in workloads if each.contenders]


def time_all(options: argparse.Namespace, results: Results) -> list[Result]:
    timed: list[Result] = []
    workloads = chosen_workloads(options)
    for name in options.engine:
        with tempfile.TemporaryDirectory(prefix="tidemark-bench-") as folder, ENGINES[name](Path(folder)) as engine:
            for workload in workloads:
                if name in workload.engines:
                    timed += time_workload(workload, engine, options.scale, options.repeats)
                    results.add(timed)
    return timed


def main() -> int:
    options = parse_options()
    results = Results(options.json)
    if options.publish:
        publish(results, options.publish)
        return 0
    try:
        timed = time_all(options, results)
    except CommandFailed as error:
        print(f"error: the data could not be set up: {error}", file=sys.stderr)
        return 1
    print(as_table(results, timed) if timed else "No chosen workload has such a contender on such an engine.")
    return 1 if any(results.problem(each) for each in timed) else 0


sys.exit(main())
