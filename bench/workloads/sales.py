"""Small changes to a large table of sales: a merge, one day overwritten, and one new day through two models."""
from functools import partial

from bench.contenders import Job
from bench.peers import dbt, sqlmesh
from bench.sites import Site
from bench.tables import KEY, Column, Table, payload
from bench.workload import TEN_TIMES, Workload

LAST_DAY = "DATE '2023-12-31'"
BEFORE_FIRST_DAY = "2023-01-01"
SALES = Table([KEY, *payload(), Column("sold_on", "date", "sold_on"), Column("updated_at", "timestamp", "updated_at")],
              rows=0)
NAMES = SALES.names()
ALL_SALES = "SELECT * FROM stage.sales"
TYPED_SALES = SALES.typed_select("stage.sales")
COPY_SALES = f"CREATE TABLE dw.target AS {ALL_SALES}"


def generate(site: Site, scale: float, days: int, rows_a_day: int) -> None:
    """Sales are in order of time, and those of the day after the last wait in stage.next_day."""
    per_day = max(100, round(rows_a_day * scale))
    day = f"({LAST_DAY} + CAST(floor((id - 1) / {per_day}) AS integer) - {days - 1})"
    table = Table([*SALES.columns[:-2], Column("sold_on", "date", day),
                   Column("updated_at", "timestamp", f"{day} + (id - 1) % {per_day} * INTERVAL '1 millisecond'")],
                  rows=per_day * (days + 1))
    site.execute(f"""
        CREATE SCHEMA stage;
        CREATE TABLE stage.sales AS {table.query(1)} WHERE id <= {per_day * days};
        CREATE TABLE stage.next_day AS {table.query(1)} WHERE id > {per_day * days}""")


def index_on(column: str, site: Site, scale: float, days: int, rows_a_day: int) -> None:
    """Generates a source whose newest rows can be found without a scan. DuckDB's zone maps do that unasked."""
    generate(site, scale, days, rows_a_day)
    if site.engine.name == "postgres":
        site.execute(f"CREATE INDEX ON stage.sales USING brin ({column})")


def stored_sales(site: Site, _output: str) -> str:
    return site.checksum("SELECT * FROM dw.target", SALES.casts())


def merge() -> Workload:
    # The source is left with one in a hundred of its rows, changed, and one in a thousand that are new.
    job = Job(stored_sales, """
        CREATE TABLE stage.batch AS
        SELECT * FROM stage.sales WHERE id % 100 = 0 UNION ALL SELECT * FROM stage.next_day WHERE id % 10 = 0;
        UPDATE stage.batch SET amount = amount + 1, status = 'changed';
        TRUNCATE stage.sales;
        INSERT INTO stage.sales SELECT * FROM stage.batch""")
    return Workload("merge", partial(generate, days=100, rows_a_day=10_000), [
        job.tidemark(f"DEFINE MART target {{strategy: merge, primary_key: id}} AS ({ALL_SALES})"),
        job.plain_sql(COPY_SALES, f"""
            DELETE FROM dw.target WHERE id IN (SELECT id FROM stage.sales); INSERT INTO dw.target {ALL_SALES}"""),
        job.dbt({"models/target.sql": dbt.incremental(ALL_SALES, "id")}),
        job.sqlmesh(sqlmesh.model("target", "INCREMENTAL_BY_UNIQUE_KEY (unique_key id)", TYPED_SALES)),
        job.dlt(ALL_SALES, {"write_disposition": "merge", "primary_key": "id"}, NAMES),
    ])


def overwrite_day() -> Workload:
    newest = f"sold_on >= {LAST_DAY}"
    job = Job(stored_sales, f"UPDATE stage.sales SET amount = amount + 1 WHERE {newest}")
    # Appending after a delete with a literal bound is quicker than dbt's own strategies, which join on the day.
    dbt_model = f"""
        {{{{ config(materialized='incremental', incremental_strategy='append', pre_hook=
            "{{% if is_incremental() %}} DELETE FROM {{{{ this }}}} WHERE {newest} {{% endif %}}") }}}}
        {ALL_SALES} {{% if is_incremental() %}} WHERE {newest} {{% endif %}}"""
    return Workload("overwrite-day", partial(index_on, "sold_on", days=100, rows_a_day=50_000), [
        job.tidemark(
            f"DEFINE MART target {{strategy: insert_overwrite, partition_by: sold_on, lookback: 0}} AS ({ALL_SALES})"),
        job.plain_sql(COPY_SALES,
                      f"DELETE FROM dw.target WHERE {newest}; INSERT INTO dw.target {ALL_SALES} WHERE {newest}"),
        job.dbt({"models/target.sql": dbt_model}),
        # Its run covers the next day, which is empty, and looks back at the changed one.
        job.sqlmesh(sqlmesh.model("target", "INCREMENTAL_BY_TIME_RANGE (time_column sold_on, lookback 1)",
                                  f"{TYPED_SALES} WHERE sold_on BETWEEN @start_date AND @end_date", BEFORE_FIRST_DAY)),
        job.dlt(ALL_SALES, {"write_disposition": "merge", "merge_key": "sold_on"}, NAMES, newest),
    ])


def daily(source: str, condition: str = "TRUE") -> str:
    return f"""
        SELECT CAST(sold_on AS date) AS sold_on, CAST(status AS text) AS status,
               CAST(sum(amount) AS decimal(18, 2)) AS revenue
        FROM {source} WHERE {condition} GROUP BY sold_on, status"""


def sales_and_mart(site: Site, output: str) -> list[str]:
    return [stored_sales(site, output), site.checksum("SELECT * FROM dw.daily", ["sold_on", "status", "revenue"])]


def new_day(name: str, days: int) -> Workload:
    """Only Tidemark works out which days to recompute. The others are told."""
    job = Job(sales_and_mart, "INSERT INTO stage.sales SELECT * FROM stage.next_day")
    fresh, new = "updated_at >= TIMESTAMP '2024-01-01'", f"sold_on > {LAST_DAY}"
    return Workload(name, partial(index_on, "updated_at", days=days, rows_a_day=20_000), [
        job.tidemark(f"""
DEFINE TABLE sales {{source: {{table: stage.sales}}, batch_expression: updated_at}}
DEFINE MART target {{strategy: merge, primary_key: id, batch_expression: updated_at, reconcile: 1 day}}
AS (SELECT * FROM sales)
DEFINE MART daily {{strategy: incremental, increment_by: sold_on}} AS ({daily("target")})"""),
        job.plain_sql(f"{COPY_SALES}; CREATE TABLE dw.daily AS {daily('dw.target')}", f"""
            DELETE FROM dw.target WHERE id IN (SELECT id FROM stage.sales WHERE {fresh});
            INSERT INTO dw.target {ALL_SALES} WHERE {fresh};
            DELETE FROM dw.daily WHERE {new};
            INSERT INTO dw.daily {daily("dw.target", new)}"""),
        job.dbt({"models/target.sql": dbt.incremental(ALL_SALES, "id", fresh),
                 "models/daily.sql": dbt.incremental(daily("{{ ref('target') }}"), "sold_on", new)}),
        job.sqlmesh({
            **sqlmesh.model("target", "INCREMENTAL_BY_UNIQUE_KEY (unique_key id)",
                            f"{TYPED_SALES} WHERE updated_at BETWEEN @start_ts AND @end_ts", BEFORE_FIRST_DAY),
            **sqlmesh.model("daily", "INCREMENTAL_BY_TIME_RANGE (time_column sold_on)",
                            daily("dw.target", "sold_on BETWEEN @start_date AND @end_date"), BEFORE_FIRST_DAY)}),
    ])


MERGE = merge()
OVERWRITE_DAY = overwrite_day()
NEW_DAYS = [new_day("new-day", days=15), new_day("new-day" + TEN_TIMES, days=150)]
