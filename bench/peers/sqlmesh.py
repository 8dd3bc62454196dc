"""Writes and runs SQLMesh projects. The first load covers up to the end of 2023, and the next one more day."""
from bench.process import CORES, Command
from bench.sites import Site

NEXT_DAY = "2024-01-01"


def model(name: str, kind: str, query: str, start: str = "2023-12-31") -> dict[str, str]:
    return {name: f"MODEL (name dw.{name}, kind {kind}, start '{start}');\n{query}"}


def write_project(site: Site, models: dict[str, str]) -> None:
    connection = dict(site.connections["dev"])
    if site.engine.name == "duckdb":
        connection["database"] = str(site.folder / str(connection["database"]))
    else:
        connection.update(type="postgres", password="unused", concurrent_tasks=CORES)
    site.write_yaml("sqlmesh/config.yaml", {
        "gateways": {"dev": {"connection": connection}}, "default_gateway": "dev",
        "model_defaults": {"dialect": site.engine.name}, "disable_anonymized_analytics": True})
    for name, text in models.items():
        site.write(f"sqlmesh/models/{name}.sql", text)
    # Its own tables are made, and its cache of parsed models is filled, before anything is timed.
    command(site, "migrate").run()
    command(site, "info", "--skip-connection").run()


def command(site: Site, *arguments: str) -> Command:
    return Command(["sqlmesh", *arguments], site.folder / "sqlmesh")


def first_load(site: Site) -> Command:
    return command(site, "plan", "--auto-apply", "--no-prompts", "--skip-tests", "--skip-linter", "--no-diff",
                   "--execution-time", NEXT_DAY)


def next_load(site: Site, last_day: str = NEXT_DAY) -> Command:
    return command(site, "run", "--skip-janitor", "--end", last_day)
