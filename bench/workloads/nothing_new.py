"""A run of the bookshop example when it is already loaded: the fixed cost of a run."""
import json

from bench.sites import Site
from bench.workload import TIDEMARK, Contender, Workload, WrongResult


def generate(site: Site, _scale: float) -> None:
    site.tidemark("init", "--example", "bookshop").run()
    site.tidemark("run").run()


def nothing_was_written(_site: Site, output: str) -> None:
    statuses = {node["status"] for node in json.loads(output)["nodes"]}
    if statuses != {"unchanged"}:
        raise WrongResult(f"every node should be unchanged, but the run printed {output}")


NOTHING_NEW = Workload(
    "nothing-new", generate,
    [Contender(TIDEMARK, lambda site: site.tidemark("run", "--format", "json"), nothing_was_written)])
