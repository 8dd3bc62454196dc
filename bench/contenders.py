"""The contenders of a job that is a first load or, when the source is given a change, the load after that."""
from collections.abc import Callable
from dataclasses import dataclass

from bench.peers import dbt, dlt, sqlmesh
from bench.process import Command
from bench.sites import Site
from bench.workload import PLAIN_SQL, TIDEMARK, Contender

FIRST_LOAD = "2024-01-01 00:00:00"
# Less than a day later, so that a daily reconciliation is not due.
NEXT_LOAD = "2024-01-01 12:00:00"

Step = Callable[[Site], Command]
Outcome = Callable[[Site, str], object]


@dataclass(frozen=True)
class Job:
    outcome: Outcome
    # SQL that is run between the first load and the timed one. Without it, the first load is timed.
    change: str | None = None

    def contender(self, name: str, write: Callable[[Site], None], first: Step, later: Step,
                  program: str | None = None) -> Contender:
        def prime(site: Site) -> None:
            write(site)
            if self.change is not None:
                first(site).run()
                site.change(self.change)

        return Contender(name, first if self.change is None else later, self.outcome, program, prime)

    def tidemark(self, models: str) -> Contender:
        return self.contender(TIDEMARK, lambda site: site.write("models/models.sql", models),
                              lambda site: site.tidemark("run", "--as-of", FIRST_LOAD),
                              lambda site: site.tidemark("run", "--as-of", NEXT_LOAD))

    def plain_sql(self, first: str, later: str) -> Contender:
        return self.contender(PLAIN_SQL, lambda _: None,
                              lambda site: site.plain_sql(f"BEGIN; CREATE SCHEMA dw; {first}; COMMIT;"),
                              lambda site: site.plain_sql(f"BEGIN; {later}; COMMIT;"))

    def dbt(self, files: dict[str, str], verb: str = "run") -> Contender:
        def load(site: Site) -> Command:
            return dbt.command(site, verb)

        return self.contender("dbt", lambda site: dbt.write_project(site, files), load, load, "dbt")

    def sqlmesh(self, models: dict[str, str], last_day: str = sqlmesh.NEXT_DAY) -> Contender:
        return self.contender("SQLMesh", lambda site: sqlmesh.write_project(site, models), sqlmesh.first_load,
                              lambda site: sqlmesh.next_load(site, last_day), "sqlmesh")

    def dlt(self, query: str, hints: dict[str, object], columns: list[str], later_filter: str = "TRUE") -> Contender:
        def prime(site: Site) -> None:
            if self.change is not None:
                dlt.first_load(site, query, hints, columns)
                site.change(self.change)

        timed = f"SELECT * FROM ({query}) AS whole WHERE {later_filter}"
        return Contender("dlt", lambda site: dlt.load(site, timed, hints), self.outcome, "dlt", prime)
