"""200 table models of 1,000 rows, each reading an earlier one: built for the first time, and with nothing changed."""
from bench.contenders import Job
from bench.peers import sqlmesh
from bench.sites import Site
from bench.workload import Workload

MODELS = range(200)
ROWS = 1_000


def query(number: int, model: str, source: str = "stage.amounts") -> str:
    """`model` is how the tool names another model, with %d for its number."""
    parent = model % ((number - 1) // 4) if number else source
    return f"SELECT CAST(id AS integer) AS id, CAST(amount + {number} AS bigint) AS amount FROM {parent}"


def generate(site: Site, scale: float) -> None:
    site.execute(f"""
        CREATE SCHEMA stage;
        CREATE TABLE stage.amounts AS
        SELECT id, id * 31 % 997 AS amount FROM generate_series(1, {max(1, round(ROWS * scale))}) AS ids(id)""")


def all_rows(site: Site, _output: str) -> str:
    return site.checksum(" UNION ALL ".join(f"SELECT {n} AS model, * FROM dw.model_{n}" for n in MODELS),
                         ["model", "id", "amount"])


def small_models(name: str, change: str | None) -> Workload:
    job = Job(all_rows, change)
    blocks = [f"DEFINE MART model_{n} {{materialization: table}} AS ({query(n, 'model_%d', 'amounts')})"
              for n in MODELS]
    creates = [f"CREATE TABLE dw.model_{n} AS {query(n, 'dw.model_%d')}" for n in MODELS]
    return Workload(name, generate, [
        job.tidemark("\n".join(["DEFINE TABLE amounts {source: {table: stage.amounts}}", *blocks])),
        job.plain_sql(";\n".join(creates), ";\n".join(f"DROP TABLE dw.model_{n}; {creates[n]}" for n in MODELS)),
        job.dbt({f"models/model_{n}.sql": "{{ config(materialized='table') }} " + query(n, "{{ ref('model_%d') }}")
                 for n in MODELS}),
        # Its second run is for a day that it has loaded, so it does nothing: it goes by the calendar, not the data.
        job.sqlmesh({name: text for n in MODELS
                     for name, text in sqlmesh.model(f"model_{n}", "FULL", query(n, "dw.model_%d")).items()},
                    last_day="2023-12-31"),
    ])


SMALL_MODELS = [small_models("small-models", None), small_models("small-models-unchanged", "SELECT 1")]
