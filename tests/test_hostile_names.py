"""Names and values from a source, a file or the command line stay data in all the SQL that Tidemark writes."""

import csv
import io
import json

import pytest

from harness.built import build_and_set_up, run_recurring
from harness.player import play

TEXTS = ["it's", 'a"b', "tail\\", "\\'; SELECT 1/0; --", "$$; $_$ $1", "/* -- x", "{table} {0} {}", "100%s %I",
         "two\nlines", ":var :'var' :\"var\"", "x\n\\q\n", "x\n.quit\n", "`tick` ?"]
# All of them in one name, short enough for PostgreSQL.
NAME = "'\"\\$$;--{a}%s:v`/*\n\\q\n.quit\nz"


def literal(text):
    return "'" + text.replace("'", "''") + "'"


def quoted(name, mark='"'):
    return mark + name.replace(mark, mark * 2) + mark


def stage_texts(project, schema="stage"):
    rows = ", ".join(f"({literal(text)}, {literal(text)})" for text in TEXTS)
    project.sql(f"""CREATE SCHEMA {quoted(schema)};
        CREATE TABLE {quoted(schema)}.items (id TEXT, {quoted(NAME)} TEXT);
        INSERT INTO {quoted(schema)}.items VALUES {rows}""")


def declare_item(project):
    play(project, "entity item v STRING\nmap item stage.items FULL")
    project.edit("mappings/item.yaml", "transformation_expression: v",
                 f"transformation_expression: {json.dumps(quoted(NAME))}")


def pairs(texts):
    return sorted((text, text) for text in texts)


@pytest.mark.parametrize("loader", ["run", "scripts"])
def test_schemas_columns_and_keys(project, loader):
    target, ledger = f"t{NAME}", f"m{NAME}"
    project.configure(target_schema=target, metadata_schema=ledger)
    stage_texts(project)
    declare_item(project)
    project.write("models/merged.sql", f"""DEFINE MART merged {{strategy: merge, primary_key: id}}
        AS (SELECT * FROM stage.items)
        DEFINE MART parts {{strategy: incremental, increment_by: id}} AS (SELECT * FROM merged)
        DEFINE MART periods {{primary_key: id, temporal: {{}}}}
        AS (SELECT id, {quoted(NAME)} FROM merged)""".encode())
    if loader == "scripts":
        build_and_set_up(project)
    for change in ("", "UPDATE stage.items SET id = id || id, {0} = {0} || {0}".format(quoted(NAME))):
        if change:
            project.sql(change)
        run_recurring(project).expect(0) if loader == "scripts" else project.run()
    doubled = [text * 2 for text in TEXTS]
    schema = quoted(target)
    assert sorted(project.sql(f"SELECT item_key, v FROM {schema}.view_item")) == pairs(doubled)
    for table in ("merged", "parts", "periods"):
        assert sorted(project.sql(f"SELECT id, {quoted(NAME)} FROM {schema}.{table}")) == pairs(TEXTS + doubled)


def test_erased_keys(project):
    stage_texts(project)
    declare_item(project)
    project.sql("INSERT INTO stage.items VALUES ('kept', 'kept')")
    project.run()
    project.command("erase", "item", "--", *TEXTS).expect(0)
    project.run("--full-refresh")
    assert project.sql("SELECT item_key, v FROM dw.view_item_hist") == [("kept", "kept")]


def test_names_and_values_of_a_source(project, source):
    mark = "`" if source.kind == "mysql" else '"'
    table, column = quoted(f"t{NAME}", mark), quoted(NAME, mark)
    source.execute(f"CREATE TABLE {table} (id VARCHAR(99) PRIMARY KEY, {column} VARCHAR(99))")
    project.write("models/copy.sql", f"""
        DEFINE TABLE copied
            source: {{connection: app, table: {json.dumps(quoted(f"t{NAME}"))}}}
    """)
    for texts in (TEXTS[:4], TEXTS[4:]):
        spelled = [literal(text.replace("\\", "\\\\") if source.kind == "mysql" else text) for text in texts]
        source.execute(f"INSERT INTO {table} VALUES " + ", ".join(f"({text}, {text})" for text in spelled))
        project.run()
    assert sorted(project.sql(f"SELECT id, {quoted(NAME)} FROM stage.copied")) == pairs(TEXTS)


def test_names_and_values_of_a_file(project):
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([("id", NAME), *pairs(TEXTS)])
    project.write("data/it's \"$$;--{a}%s:v\n.csv", text.getvalue().encode())
    project.write("models/copy.sql", "DEFINE TABLE copied {source: {path: data/*.csv}}")
    project.run()
    assert project.run().rows_written == 0
    header = NAME.replace("\n", " ")
    assert sorted(project.sql(f"SELECT id, {quoted(header)} FROM stage.copied")) == pairs(TEXTS)


@pytest.mark.parametrize("inside", ["\n", "\r\n"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_line_break_in_a_header_need_not_be_the_one_that_ends_rows(duckdb_project, inside, end):
    duckdb_project.write("data.csv", f'id,"unit{inside}price"{end}1,5{end}2,7{end}'.encode())
    duckdb_project.write("models/copy.sql", "DEFINE TABLE copied {source: {path: data.csv}}")
    duckdb_project.run()
    assert duckdb_project.sql('SELECT id, "unit price" FROM stage.copied ORDER BY 1') == [("1", "5"), ("2", "7")]
