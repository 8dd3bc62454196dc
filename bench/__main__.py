"""Times each workload as whole processes, for Tidemark and its rivals, and checks that their rows agree.

Seconds are the median of the trials. Peak memory is that of the process that was started: on PostgreSQL, the server's
is not in it. The exit status is 1 if a contender failed or the rows differ.
"""
import argparse
import sys
import tempfile
from pathlib import Path

from bench.process import CommandFailed
from bench.report import as_json, as_table
from bench.sites import ENGINES
from bench.trials import Result, time_workload
from bench.workloads import WORKLOADS


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("--workload", nargs="+", choices=WORKLOADS, default=list(WORKLOADS), help="default: all")
    parser.add_argument("--engine", nargs="+", choices=ENGINES, default=list(ENGINES), help="default: all")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the numbers of rows (default: 1)")
    parser.add_argument("--repeats", type=int, default=3, help="trials of each contender (default: 3)")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results here")
    options = parser.parse_args()
    if not options.scale > 0 or options.repeats < 1:
        parser.error("--scale and --repeats must be greater than 0")
    return options


def time_all(options: argparse.Namespace) -> list[Result]:
    results: list[Result] = []
    for name in options.engine:
        workloads = [WORKLOADS[each] for each in options.workload if name in WORKLOADS[each].engines]
        with tempfile.TemporaryDirectory(prefix="tidemark-bench-") as folder, ENGINES[name](Path(folder)) as engine:
            for workload in workloads:
                results += time_workload(workload, engine, options.scale, options.repeats)
    return results


def main() -> int:
    options = parse_options()
    try:
        results = time_all(options)
    except CommandFailed as error:
        print(f"error: the data could not be set up: {error}", file=sys.stderr)
        return 1
    print(as_table(results))
    lacking = {each.name for name in options.workload for each in WORKLOADS[name].contenders if not each.is_installed()}
    if lacking:
        print(f"\nNot timed, because not on PATH: {', '.join(sorted(lacking))}")
    if options.json:
        options.json.write_text(as_json(results, options.scale, options.repeats) + "\n")
    return 1 if any(result.problem for result in results) else 0


sys.exit(main())
