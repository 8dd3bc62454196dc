"""What `tidemark check` says about the syntax and settings of DEFINE blocks."""

import re

import pytest

QUERY = "AS (SELECT 1 AS id, 2 AS n, DATE '2024-01-01' AS day)"

ACCEPTED = f"""\
-- DEFINE MART in_a_comment
/* DEFINE MART in_another */
define mart bare {QUERY};
DEFINE MART one_line {{materialization: table, description: it's AS (good)}} {QUERY}
DEFINE MART beside materialization: table {QUERY}
DEFINE ENTITY tabs
\tStrategy: MERGE -- it's a comment
\t# and another
\tunique_key: id, n
{QUERY}
DEFINE MART margin
strategy: insert_overwrite
partition_by: [day]
lookback: 0
{QUERY}
DEFINE MART prose
    description: |
        DEFINE MART isn't a block (here
        AS (nor a query)
    temporal:
    primary_key: id
    tests:
        - not_null: id
        - distinct: [[id], [n, day]]
        - expression: [n > 0, "'a' <> ' -- )'"]
{QUERY}
DEFINE MART lines {{
    temporal:
    primary_key: [id]  -- the key's column
    tests: {{not_null: [id]
            distinct: [id, n]}}
}} {QUERY}
DEFINE MART nested {{
    primary_key: id
    strategy: merge
    temporal:
        on_missing: keep
        initial_valid_from: 2020-01-01
}}
AS (
    SELECT 1 AS id, ')' AS "DEFINE (" -- )
    ;
)
DEFINE TABLE kept
    source: {{table: stage.kept}};
/* between */
DEFINE TABLE kept_too {{source: {{table: stage.kept}}, batch_expression: id}}
DEFINE TABLE kept_by_name {{source: {{connection: dev, table: stage.kept}}}}
"""

# Each has one mistake, which starts after the ^.
MISTAKES = [
    ("^SELECT 1", "this text is outside any DEFINE block"),
    ("DEFINE ^METRIC @ {sql: 1}", "DEFINE METRIC is not supported"),
    ("DEFINE ^MART AS (SELECT 1)", "this block has no name"),
    ("DEFINE MART ^a.b AS (SELECT 1)", "'a.b' is not a valid name for a block"),
    ("DEFINE MART ^lacking\n  tags: [a]", "'lacking' has no query"),
    ("DEFINE MART @ ^AS SELECT 1", "the query must stand in brackets"),
    ("DEFINE MART @ AS ^(SELECT (1)", "the query's '(' is never closed"),
    ("DEFINE MART @ AS ^( )", "the query is empty"),
    ("DEFINE MART @ AS (SELECT ^'a)", "this SQL string, name or comment is never closed"),
    ("DEFINE MART @ AS (SELECT 1^; SELECT 2)", "a block holds one query"),
    ("DEFINE MART @ AS (SELECT * FROM ^{{ ref(a) }})", "Jinja is not supported"),
    ("DEFINE TABLE @ ^AS (SELECT 1)", "DEFINE TABLE takes no query"),
    ("DEFINE TABLE ^sourceless", "DEFINE TABLE needs 'source'"),
    *((f"DEFINE TABLE @ {{source: {{{source}}}, {settings}}}", message) for source, settings, message in [
        ("path: a.csv, ^table: t", "", "'table' does not go with 'path'"),
        ("path: a.csv, skip: 1", "^skip: 1", "'skip' does not go with the same setting inside 'source'"),
        ("path: a, format: parquet", "^header: no", "'header' does not go with Parquet files"),
        ("path: a.csv", "decimal_separator: ^x", "'decimal_separator' cannot be 'x'"),
        ("path: a.csv", "materialization: view, ^landing: changes",
         "'landing' does not go with 'materialization: view'"),
        ("path: a.csv", "^keep: 3", "'keep' does not go with this table's landing"),
        ("path: a.csv", "landing: ^snapshot, keep: 3", "'landing' cannot be 'snapshot'"),
        ("path: a.csv", "^columns: [a, {b: int}]", "'columns' mixes plain names with names that have a type"),
        ("path: a.csv", "columns: {a: DECIMAL^(9,2)}", "this '(' is never closed"),
        ("path: a.csv", "columns: [{a: {source: b, ^expression: c}}]", "'expression' does not go with 'source'"),
        ("path: a.csv", "columns: [a, b], exclude: ^A", "'A' is named twice in 'columns' and 'exclude'"),
        ("path: a.csv", "extract_by_column: null, ^lookback: 1 day",
         "'lookback' does not go with 'extract_by_column: null'"),
        ("table: a.b", "^delimiter: x", "'delimiter' does not go with a source without 'path'"),
        ("connection: dev, table: a.b", "^where: x", "'where' does not go with a table that is in the warehouse"),
        ("^query: SELECT 1", "", "'query' does not go with a table that is in the warehouse"),
        ("connection: ^deb, table: t", "", "there is no connection 'deb'"),
    ]),
    *((f"DEFINE MART @{settings}\nAS (SELECT 1 AS id)", message) for settings, message in [
        ("\n\tstrategy: ^merg\n\ton_missing: keep", "'strategy' cannot be 'merg'"),
        (" {\n  tags: a\n  ^strategy: merge\n}", "'strategy: merge' needs 'primary_key'"),
        (" {^strategy: incremental}", "'strategy: incremental' needs 'increment_by'"),
        (" {strategy: insert_overwrite, partition_by: [a, ^b]}", "'partition_by' takes one column"),
        (" {strategy: append, ^on_missing: keep}", "'on_missing' does not go with 'strategy: append'"),
        (" {^materialization: view, strategy: append}", "a view cannot have 'strategy: append'"),
        (" {primary_key: id, ^unique_key: id}", "'primary_key' is set twice in a SQL model"),
        (" {primary_key: id, temporal: {^snapshot_by: id, ingestion_strategy: full_log}}",
         "'snapshot_by' works only with the strategy FULL"),
        (" {tests: {^unique: id}}", "'unique' is not a field of 'tests'"),
    ]),
]


def errors(result):
    return re.findall(r"^\S+:\d+:\d+: (?:error|warning): .*", result.stderr, re.MULTILINE)


@pytest.mark.parametrize("mark, line_end", [("", "\n"), ("\ufeff", "\r\n")])
def test_accepted_spellings(duckdb_project, mark, line_end):
    duckdb_project.sql("CREATE SCHEMA stage; CREATE TABLE stage.kept (id INTEGER)")
    duckdb_project.write("models/deep/all.sqlcad", (mark + ACCEPTED.replace("\n", line_end)).encode())
    assert errors(duckdb_project.command("check").expect(0)) == []


def test_every_mistake_of_a_file_is_reported_in_its_place(duckdb_project):
    text = ""
    expected = []
    for number, (block, message) in enumerate(MISTAKES):
        before, after = block.replace("@", f"block_{number}").split("^")
        lines = (text + before).split("\n")
        expected.append(f"models/all.sql:{len(lines)}:{len(lines[-1]) + 1}: error: {message}")
        text += f"{before}{after}\n"
    duckdb_project.write("models/all.sql", text)
    assert errors(duckdb_project.command("check").expect(2)) == expected


def test_repeated_name_gives_both_places(duckdb_project):
    duckdb_project.write("models/b.sql", f"DEFINE MART Sales {QUERY}")
    duckdb_project.write("models/a/z.sql", f"-- First.\nDEFINE ENTITY sales {QUERY}")
    assert errors(duckdb_project.command("check").expect(2)) == [
        "models/b.sql:1:13: error: 'Sales' is already defined at models/a/z.sql:2"]
