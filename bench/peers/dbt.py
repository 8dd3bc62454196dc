"""Writes and runs dbt projects."""
from bench.process import CORES, Command
from bench.sites import Site


def write_project(site: Site, files: dict[str, str]) -> None:
    """`files` are by their paths in the project, which is apart from Tidemark's."""
    connection = site.connections["dev"]
    if site.engine.name == "duckdb":
        output: dict[str, object] = {"type": "duckdb", "path": str(site.folder / str(connection["database"]))}
    else:
        output = {"type": "postgres", "dbname": connection["database"], "password": "unused",
                  **{name: connection[name] for name in ("host", "port", "user")}}
    site.write_yaml("dbt/profiles.yml",
                    {"bench": {"target": "dev", "outputs": {"dev": {**output, "schema": "dw", "threads": CORES}}}})
    site.write_yaml("dbt/dbt_project.yml",
                    {"name": "bench", "profile": "bench", "flags": {"send_anonymous_usage_stats": False}})
    for path, text in files.items():
        site.write(f"dbt/{path}", text)
    # Later commands reuse the parse.
    command(site, "parse").run()


def command(site: Site, verb: str) -> Command:
    options = ["--profiles-dir", ".", "--quiet", "--no-version-check", "--no-write-json", "--log-level-file", "none"]
    return Command(["dbt", verb, *options], site.folder / "dbt")


def incremental(query: str, key: str, later_filter: str = "TRUE", strategy: str = "delete+insert") -> str:
    """A model that replaces rows by `key`, and reads only those in `later_filter` once it exists."""
    return f"""
        {{{{ config(materialized='incremental', incremental_strategy='{strategy}', unique_key='{key}') }}}}
        SELECT * FROM ({query}) AS fresh {{% if is_incremental() %}} WHERE {later_filter} {{% endif %}}"""
