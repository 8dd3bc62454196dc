"""Every row of the PostgreSQL table in docs/types.md, with its extreme values."""

from dataclasses import dataclass

import pytest

from harness.sources import PostgresSource

SETUP = """
    CREATE TYPE mood AS ENUM ('sad', 'ok');
    CREATE TYPE pair AS (a int, b text);
    CREATE DOMAIN price AS numeric(6,2);
    CREATE DOMAIN dear AS price;
    CREATE DOMAIN tags AS text[];
"""
NINES = "9" * 38
UUIDS = ["00000000-0000-0000-0000-000000000000", "ffffffff-ffff-ffff-ffff-fffffffffffe"]


@dataclass
class Case:
    """A value is PostgreSQL's text for it, or a pair of that and DuckDB's. `kept` is the type in PostgreSQL."""

    source: str
    duckdb: str
    values: list
    kept: str = ""

    def texts(self, engine):
        return [value if isinstance(value, str) else value[engine == "duckdb"] for value in self.values]


CASES = [
    Case("boolean", "BOOLEAN", [("t", "true"), ("f", "false")]),
    Case("smallint", "SMALLINT", ["-32768", "32767"]),
    Case("integer", "INTEGER", ["-2147483648", "2147483647"]),
    Case("bigint", "BIGINT", ["-9223372036854775808", "9223372036854775807"]),
    Case("oid", "BIGINT", ["0", "4294967295"], "bigint"),
    Case("real", "FLOAT", ["3.4028235e+38", "1e-45", ("NaN", "nan"), ("-Infinity", "-inf")]),
    Case("double precision", "DOUBLE", ["1.7976931348623157e+308", "5e-324", ("NaN", "nan"), ("-0", "-0.0")]),
    Case("numeric(4,1)", "DECIMAL(4,1)", ["-999.9", "0.0", "0.1"]),
    Case("numeric(9,3)", "DECIMAL(9,3)", ["999999.999", "10000.000", "-0.001"]),
    Case("numeric(18,5)", "DECIMAL(18,5)", ["-9999999999999.99999", "0.00001"]),
    Case("numeric(38,0)", "DECIMAL(38,0)", [NINES, "-" + NINES, "1" + "0" * 37]),
    Case("numeric(38,37)", "DECIMAL(38,37)", ["9." + NINES[1:], "0." + "0" * 36 + "1"]),
    Case("numeric(3,-2)", "DECIMAL(5,0)", ["99900"]),
    Case("numeric(40,0)", "VARCHAR", [NINES + "99", "NaN"]),
    Case("numeric", "DECIMAL(38,12)", [("1.5", "1.500000000000"), f"-{NINES[:26]}.{NINES[:12]}"]),
    Case("money", "DECIMAL(19,2)", ["-92233720368547758.08", "92233720368547758.07"], "numeric(19,2)"),
    Case("text", "VARCHAR", ["", "twelve bytes", "thirteen byte", "it's\t\\N 🐟\n", "é" * 70_000]),
    Case("character varying(3)", "VARCHAR", ["åäö", "a "]),
    Case("character(3)", "VARCHAR", ["a  "]),
    Case("bytea", "BLOB", [("\\x", ""), ("\\x00ff41", "\\x00\\xFFA")]),
    Case("date", "DATE", [("4713-01-01 BC", "4713-01-01 (BC)"), "5874897-12-31", "infinity", "-infinity"]),
    Case("time without time zone", "TIME", ["00:00:00", "23:59:59.999999", "24:00:00"]),
    Case("time with time zone", "TIME WITH TIME ZONE", ["23:59:59.999999+15:59", "00:00:00-15:59"]),
    Case("timestamp without time zone", "TIMESTAMP", [
        ("0044-03-15 12:00:00 BC", "0044-03-15 (BC) 12:00:00"), "12000-01-01 00:00:00.000001", "infinity",
        "-infinity"]),
    Case("timestamp with time zone", "TIMESTAMP WITH TIME ZONE", ["1969-12-31 23:59:59.999999+00", "-infinity"]),
    Case("interval", "INTERVAL", [("1 mon -2 days +00:00:00.000001", "1 month -2 days 00:00:00.000001"),
                                  "178000000 years", "838:00:00"]),
    Case("uuid", "UUID", UUIDS),
    Case("json", "JSON", ["null", '{"b": 1,  "b": 1e400}']),
    Case("jsonb", "JSON", ["null", '{"a": [1.10, "🐟"]}']),
    Case("integer[]", "INTEGER[]", [("{}", "[]"), ("{NULL}", "[NULL]"), (
        "{" + "1," * 5000 + "NULL}", "[" + "1, " * 5000 + "NULL]")]),
    Case("integer[][]", "INTEGER[][]", [("{{1,2},{NULL,4}}", "[[1, 2], [NULL, 4]]"), ("{}", "[]")], "integer[]"),
    Case("text[]", "VARCHAR[]", [('{"NULL",NULL,"a,b",""}', "['NULL', NULL, 'a,b', '']")]),
    Case("jsonb[]", "JSON[]", [("{1,NULL}", "[1, NULL]")]),
    Case("uuid[]", "UUID[]", [("{%s}" % UUIDS[1], "[%s]" % UUIDS[1])]),
    Case("dear", "DECIMAL(6,2)", ["9999.99"], "numeric(6,2)"),
    Case("price[]", "DECIMAL(6,2)[]", [("{0.01}", "[0.01]")], "numeric(6,2)[]"),
    Case("tags", "VARCHAR[]", [("{a}", "[a]")], "text[]"),
    Case("mood", "VARCHAR", ["ok"], "text"),
    Case("mood[]", "VARCHAR[]", [("{sad,NULL}", "[sad, NULL]")], "text[]"),
    Case("pair", "VARCHAR", ["(,)", '(1,"a b")'], "text"),
    Case("regclass", "VARCHAR", ["pg_class"], "text"),
    Case("inet", "VARCHAR", ["192.0.2.1", "2001:db8::/32"]),
    Case("bit(3)", "VARCHAR", ["010"]),
    Case("int4range", "VARCHAR", ["[1,5)", "empty"]),
    Case("xml", "VARCHAR", ["<a>é</a>"]),
]

# The source's type, a value that DuckDB's type for it lacks, and the type that the message proposes.
UNFIT = [
    ("numeric", "1" + "0" * 39, "text"),
    ("numeric", "0.0000000000001", "'DECIMAL(38,13)'"),
    ("numeric(5,2)", "NaN", "double"),
    ("timestamp", "294276-12-31 23:59:59", "text"),
    ("integer[]", "{{1,2},{3,4}}", "text"),
    ("integer[]", "[0:1]={1,2}", "text"),
]


@pytest.fixture
def app(project, postgres_server):
    return PostgresSource(project, postgres_server)


def extract(project, name, settings=""):
    project.write(f"models/{name}.sql",
                  f"DEFINE TABLE {name}\n    source: {{connection: app, table: {name}}}\n    {settings}\n")


def literal(text):
    return "NULL" if text is None else "'" + text.replace("'", "''") + "'"


def rows_of(engine):
    """Each column's values, then NULLs."""
    columns = [case.texts(engine) for case in CASES]
    height = max(map(len, columns)) + 1
    return [(str(row), *(values[row] if row < len(values) else None for values in columns)) for row in range(height)]


def types_in(project, table):
    if project.engine == "duckdb":
        return [row[1] for row in project.sql(f"DESCRIBE {table}")]
    return [row[0] for row in project.sql(
        f"SELECT format_type(atttypid, atttypmod) FROM pg_attribute WHERE attrelid = '{table}'::regclass"
        " AND attnum > 0 ORDER BY attnum")]


def test_every_type_keeps_its_extreme_values(project, app):
    columns = ", ".join(f"c{at} {case.source}" for at, case in enumerate(CASES))
    values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows_of("postgres"))
    app.execute(f"{SETUP} CREATE TABLE kinds (id int PRIMARY KEY, {columns}); INSERT INTO kinds VALUES {values}")
    extract(project, "kinds")
    project.run()

    wanted = [case.duckdb if project.engine == "duckdb" else case.kept or case.source for case in CASES]
    assert types_in(project, "stage.kinds")[1:] == wanted
    assert project.sql("SELECT * FROM stage.kinds ORDER BY id") == rows_of(project.engine)
    assert project.run().rows_written == 0


def test_a_value_that_duckdb_lacks_is_refused_with_a_fix_that_works(project, app):
    names = [f"t{at}" for at in range(len(UNFIT))]
    for name, (kind, value, _) in zip(names, UNFIT):
        app.execute(f"CREATE TABLE {name} (odd {kind}); INSERT INTO {name} VALUES ('{value}')")
        extract(project, name)
    if project.engine == "duckdb":
        refused = project.run(status=1)
        for name, (_, _, fix) in zip(names, UNFIT):
            message = next(line for line in refused.stderr.splitlines() if f"{name} failed" in line)
            assert f"columns: {{odd: {fix}}}" in message
            extract(project, name, f"columns: {{odd: {fix}}}")
    project.run()

    found = project.sql("SELECT " + ", ".join(f"(SELECT odd FROM stage.{name})" for name in names))
    assert [text.lower() for text in found[0]] == [value.lower() for _, value, _ in UNFIT]


def test_a_declared_type_converts_exactly_or_names_the_column(project, app):
    app.execute("CREATE TABLE t (amount numeric, code text); INSERT INTO t VALUES (2, '007')")
    extract(project, "t", "columns: {amount: integer, code: bigint}")
    project.run()
    assert project.sql("SELECT * FROM stage.t") == [("2", "7")]

    for column, change in [("amount", "amount = 2.5"), ("code", "amount = 2, code = 'x'")]:
        app.execute(f"UPDATE t SET {change}")
        assert f"'{column}'" in project.run(status=1).stderr
    assert project.sql("SELECT * FROM stage.t") == [("2", "7")]


def test_a_table_read_in_page_ranges_gives_each_row_once(project, app):
    """One row to a page makes several ranges of few rows. A window function must see all of them at once."""
    app.execute("""
        CREATE TABLE big (id int, pad text) WITH (fillfactor = 10);
        INSERT INTO big SELECT n, repeat('x', 500) FROM generate_series(1, 5000) AS n;
        CREATE VIEW numbered AS SELECT id FROM big""")
    extract(project, "big", "columns: {place: {expression: 'row_number() OVER (ORDER BY id)'}}")
    extract(project, "numbered")
    project.write("models/odd.sql", "DEFINE TABLE odd\n    source: {connection: app, table: big}\n"
                                    "    where: id % 2 = 1 OR id = 2\n")
    project.run()
    assert project.sql("""
        SELECT count(*), count(DISTINCT id), max(place) FROM stage.big
        UNION ALL SELECT count(*), count(DISTINCT id), max(id) FROM stage.numbered
        UNION ALL SELECT count(*), count(DISTINCT id), max(id) FROM stage.odd ORDER BY 1
    """) == [("2501", "2501", "4999"), ("5000", "5000", "5000"), ("5000", "5000", "5000")]
