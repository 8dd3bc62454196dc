"""A type 2 load of 12 columns that were overwritten in place, against a full join, an update and an insert."""
from functools import partial

from bench.process import Command
from bench.sites import Site
from bench.workload import Contender, Workload

FIRST_LOAD = "2024-01-01 00:00:00"
TIMED_LOAD = "2024-01-02 00:00:00"

# Beside the key, `id`.
VALUES = {
    "name": "'Customer ' || id",
    "email": "'holder' || id || '@example.com'",
    "city": "'City ' || id % 997",
    "status": "'status ' || id % 7",
    "note": "CASE WHEN id % 3 > 0 THEN md5(CAST(id AS text)) END",
    "balance": "CAST(id * 31 % 1000003 * 0.01 AS decimal(12, 2))",
    "credit_limit": "CAST(id % 53 * 500 AS decimal(12, 2))",
    "seats": "CAST(id % 101 AS integer)",
    "verified": "id % 3 = 0",
    "renews_on": "DATE '2024-01-01' + CAST(id % 733 AS integer)",
    "last_paid": "TIMESTAMP '2023-01-01' + id % 500009 * INTERVAL '1 minute'",
}


def generate(site: Site, scale: float, rows: int) -> None:
    columns = ", ".join(f"{value} AS {name}" for name, value in VALUES.items())
    site.execute(f"""
        CREATE SCHEMA stage;
        CREATE TABLE stage.customers AS
        SELECT id, {columns} FROM generate_series(1, CAST({max(1, round(rows * scale))} AS bigint)) AS ids(id)""")


def change_source(site: Site, share: float) -> None:
    """The changed rows are spread over the whole table, so that no part of it can be skipped."""
    site.execute(f"""
        UPDATE stage.customers SET balance = balance + 1, status = 'changed'
        WHERE id * 7919 % 10000 < {round(share * 10000)}""")
    site.engine.settle(site)


def prepare_tidemark(site: Site, share: float) -> Command:
    site.write("models/history.sql",
               "DEFINE ENTITY history {primary_key: id, temporal: {}} AS (SELECT * FROM stage.customers)")
    site.tidemark("run", "--connection", "untimed", "--as-of", FIRST_LOAD).run()
    change_source(site, share)
    return site.tidemark("run", "--as-of", TIMED_LOAD)


def prepare_plain_sql(site: Site, share: float) -> Command:
    """It handles new, changed and missing keys, but checks nothing."""
    site.execute(f"""
        CREATE SCHEMA dw;
        CREATE TABLE dw.history AS
        SELECT *, TIMESTAMP '{FIRST_LOAD}' AS valid_from, CAST(NULL AS timestamp) AS valid_to FROM stage.customers""")
    change_source(site, share)
    differs = " OR ".join(f"fresh.{name} IS DISTINCT FROM kept.{name}" for name in ["id", *VALUES])
    return site.plain_sql(f"""
        BEGIN;
        CREATE TEMPORARY TABLE changes AS
        SELECT fresh.*, kept.id AS kept_id
        FROM stage.customers AS fresh
        FULL JOIN (SELECT * FROM dw.history WHERE valid_to IS NULL) AS kept ON kept.id = fresh.id
        WHERE {differs};

        UPDATE dw.history SET valid_to = TIMESTAMP '{TIMED_LOAD}'
        FROM changes WHERE history.id = changes.kept_id AND history.valid_to IS NULL;

        INSERT INTO dw.history
        SELECT id, {", ".join(VALUES)}, TIMESTAMP '{TIMED_LOAD}', NULL FROM changes WHERE id IS NOT NULL;
        COMMIT;""")


def versions(site: Site, _output: str) -> str:
    return site.checksum("SELECT * FROM dw.history", ["id", *VALUES, "valid_from", "valid_to"])


def type_2(name: str, rows: int, changed_share: float) -> Workload:
    return Workload(name, partial(generate, rows=rows), [
        Contender("tidemark", partial(prepare_tidemark, share=changed_share), versions),
        Contender("plain SQL", partial(prepare_plain_sql, share=changed_share), versions),
    ])


TYPE_2_LOADS = [type_2("type-2", rows=3_000_000, changed_share=0.01)]
