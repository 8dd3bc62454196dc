"""The first load of a FULL_LOG with 5 million rows and 10 attributes, against one statement for each attribute."""
from dataclasses import dataclass, replace
from functools import partial

from bench.process import Command
from bench.sites import Site
from bench.workload import PLAIN_SQL, TIDEMARK, Contender, Workload

ACCOUNTS = 500_000
ROWS_PER_ACCOUNT = 10


@dataclass(frozen=True)
class Attribute:
    name: str
    type: str
    period: int  # It takes a new value every so many rows of an account.
    value: str  # SQL of {n}, a number that changes as often.


ATTRIBUTES = [
    Attribute("status", "STRING", 3, "'status ' || {n} % 7"),
    Attribute("email", "STRING", 20, "'holder' || {n} || '@example.com'"),
    Attribute("city", "STRING", 12, "'City ' || {n} % 997"),
    Attribute("note", "STRING", 8, "CASE WHEN {n} % 3 > 0 THEN md5(CAST({n} AS text)) END"),
    Attribute("balance", "NUMBER", 2, "CAST({n} % 1000003 * 0.01 AS decimal(12, 2))"),
    Attribute("credit_limit", "NUMBER", 15, "CAST({n} % 53 * 500 AS decimal(12, 2))"),
    Attribute("seats", "INTEGER", 6, "CAST({n} % 101 AS integer)"),
    Attribute("verified", "BOOLEAN", 10, "{n} % 3 = 0"),
    Attribute("renews_on", "DATE", 5, "DATE '2024-01-01' + CAST({n} % 733 AS integer)"),
    Attribute("last_paid", "TIMESTAMP", 4, "TIMESTAMP '2023-01-01' + {n} % 500009 * INTERVAL '1 minute'"),
]

# For each type: the tall table's column, and the value as that column holds it.
TALL_COLUMNS = {
    "STRING": ("val_str", "{}"),
    "BOOLEAN": ("val_str", "CAST({} AS text)"),
    "NUMBER": ("val_num", "CAST({} AS decimal(28, 8))"),
    "INTEGER": ("val_num", "CAST({} AS decimal(28, 8))"),
    "DATE": ("val_time", "CAST({} AS timestamp)"),
    "TIMESTAMP": ("val_time", "{}"),
}


def generate(site: Site, scale: float, stretch: int = 1) -> None:
    """`stretch` multiplies the attributes' periods. 0 changes every attribute in every row."""
    columns = []
    for position, attribute in enumerate(ATTRIBUTES):
        # The offset spreads the attributes' changes over different rows.
        tick = f"(step + account + {position})"
        period = max(1, attribute.period * stretch)
        value = attribute.value.format(n=f"({tick} - {tick} % {period} + account * 31)")
        columns.append(f"{value} AS {attribute.name}")
    site.execute(f"""
        CREATE SCHEMA stage;
        CREATE TABLE stage.account_log AS
        SELECT account AS account_id,
               TIMESTAMP '2024-01-01' + (step * 86400 + account * 7919 % 86400) * INTERVAL '1 second' AS changed_at,
               {", ".join(columns)}
        FROM generate_series(1, {ROWS_PER_ACCOUNT}) AS steps(step),
             generate_series(1, CAST({max(1, round(ACCOUNTS * scale))} AS bigint)) AS accounts(account)
        ORDER BY changed_at, account_id""")


def prepare_tidemark(site: Site) -> Command:
    attributes = [{"id": attribute.name, "type": attribute.type} for attribute in ATTRIBUTES]
    site.write_yaml("model.yaml", {"model": {"id": "BENCH", "entities": [{"id": "ACCOUNT", "attributes": attributes}]}})
    table = {
        "table": "stage.account_log",
        "primary_keys": ["account_id"],
        "ingestion_strategy": "FULL_LOG",
        "entity_effective_timestamp_expression": "changed_at",
        "attributes": [{"id": attribute.name, "transformation_expression": attribute.name} for attribute in ATTRIBUTES],
    }
    site.write_yaml("mappings/account.yaml",
                    {"entity_id": "ACCOUNT", "mapping_groups": [{"name": "log", "tables": [table]}]})
    return site.tidemark("run")


def changes(attribute: Attribute, table: str, key: str, time: str) -> str:
    """A query of the rows of `table` at which the attribute changes."""
    value = TALL_COLUMNS[attribute.type][1].format(attribute.name)
    return f"""
        SELECT CAST({key} AS text) AS account_key, {time} AS eff_tmstp, {value} AS val
        FROM (
            SELECT {key}, {time}, {attribute.name},
                   lag({attribute.name}) OVER (PARTITION BY {key} ORDER BY {time}) AS previous
            FROM {table}
        ) AS neighbours
        WHERE {attribute.name} IS DISTINCT FROM previous"""


def prepare_plain_sql(site: Site) -> Command:
    """Each statement skips the changes that are stored, so that the script, like a run, can be repeated."""
    inserts = [f"""
        INSERT INTO account_desc (account_key, type_key, eff_tmstp, ver_tmstp, {TALL_COLUMNS[attribute.type][0]})
        SELECT account_key, {type_key}, eff_tmstp, now(), val
        FROM ({changes(attribute, "stage.account_log", "account_id", "changed_at")}) AS changed
        WHERE NOT EXISTS (
            SELECT 1 FROM account_desc AS kept
            WHERE kept.type_key = {type_key}
              AND kept.account_key = changed.account_key AND kept.eff_tmstp = changed.eff_tmstp
        );""" for type_key, attribute in enumerate(ATTRIBUTES)]
    return site.plain_sql(f"""
        CREATE TABLE IF NOT EXISTS account_desc (
            account_key text, type_key integer, eff_tmstp timestamp, ver_tmstp timestamp,
            val_str text, val_num decimal(28, 8), val_time timestamp
        );
        {"".join(inserts)}""")


def summarise(site: Site, queries: list[str]) -> list[str]:
    return [site.checksum(query, ["account_key", "eff_tmstp", "val"]) for query in queries]


def changes_in_history(site: Site, _output: str) -> list[str]:
    return summarise(site, [changes(each, "dw.view_account_hist", "account_key", "eff_tmstp") for each in ATTRIBUTES])


def changes_in_tall_table(site: Site, _output: str) -> list[str]:
    return summarise(site, [
        f"SELECT *, {TALL_COLUMNS[attribute.type][0]} AS val FROM account_desc WHERE type_key = {type_key}"
        for type_key, attribute in enumerate(ATTRIBUTES)])


ENTITY_LOG = Workload("entity-log", generate, [
    Contender(TIDEMARK, prepare_tidemark, changes_in_history),
    Contender(PLAIN_SQL, prepare_plain_sql, changes_in_tall_table),
])

QUIET_ENTITY_LOG = replace(ENTITY_LOG, name="entity-log-quiet", generate=partial(generate, stretch=20))
BUSY_ENTITY_LOG = replace(ENTITY_LOG, name="entity-log-busy", generate=partial(generate, stretch=0))

ENTITY_LOG_IN_LITTLE_MEMORY = replace(
    ENTITY_LOG, name="entity-log-300mb", engines=("duckdb",), duckdb_settings={"memory_limit": "300MB"})

OTHER_ENTITY_LOGS = [QUIET_ENTITY_LOG, BUSY_ENTITY_LOG, ENTITY_LOG_IN_LITTLE_MEMORY]
