"""`check` on a project of 2,000 models, a file each, in which every model but the first joins two earlier ones."""
from bench.process import CommandFailed
from bench.sites import Site
from bench.workload import TIDEMARK, Contender, Workload, WrongResult

MODELS = 2_000
SETTINGS = [
    "materialization: view",
    "materialization: table",
    "strategy: merge\n    primary_key: id",
    "strategy: incremental\n    increment_by: sold_on",
]


def query(number: int) -> str:
    if number == 0:
        return "SELECT id, sold_on, amount FROM stage.sales"
    return f"""WITH recent AS (SELECT * FROM model_{number // 2} WHERE sold_on >= DATE '2024-01-01')
    SELECT recent.id, recent.sold_on, coalesce(other.amount, recent.amount) AS amount
    FROM recent LEFT JOIN model_{number // 3} AS other ON other.id = recent.id"""


def generate(site: Site, scale: float) -> None:
    site.execute("CREATE SCHEMA stage; CREATE TABLE stage.sales (id integer, sold_on date, amount decimal(12, 2))")
    for number in range(max(1, round(MODELS * scale))):
        settings = SETTINGS[number % len(SETTINGS)]
        site.write(f"models/model_{number}.sql",
                   f"DEFINE MART model_{number}\n    {settings}\nAS (\n    {query(number)}\n)\n")


def finds_a_cycle(site: Site, _output: str) -> None:
    """Shows that the check which passed does read the queries."""
    site.write("models/model_0.sql", "DEFINE MART model_0 AS (SELECT * FROM model_1)")
    try:
        site.tidemark("check").run()
    except CommandFailed as error:
        if "cycle" in str(error):
            return
    raise WrongResult("check should report a cycle once the first model reads the second")


CHECK_MANY_MODELS = Workload(
    "check-many-models", generate, [Contender(TIDEMARK, lambda site: site.tidemark("check"), finds_a_cycle)])
