"""What is particular to a SQLite source: types that promise nothing, and times that are text."""

from harness.type_table import TypeCase, assert_digests_agree, assert_types_arrive, define, numbers, quoted

TIMES = {"'2024-01-31'": "2024-01-31", "'2024-01-31 10:00'": "2024-01-31 10:00:00",
         "'2024-01-31T10:00:00.123456000Z'": "2024-01-31 10:00:00.123456",
         "'2024-01-31 10:00:00.500 +02:00'": "2024-01-31 08:00:00.5", **quoted("9999-12-31 23:59:59.999999")}
CASES = [
    TypeCase("INTEGER", "bigint", numbers(-2**63, 2**63 - 1)),
    TypeCase("TINYINT", "bigint", numbers(2**40)),
    TypeCase("UNSIGNED BIG INT", "bigint", numbers(1)),
    TypeCase("REAL", "double precision", numbers("0.30000000000000004", "1.7976931348623157e308", 3)),
    TypeCase("FLOAT", "double precision", {"9e999": "Infinity", "-9e999": "-Infinity"}),
    TypeCase("DECIMAL(10,2)", "decimal(10,2)", numbers("99999999.99", "-0.01", 12)),
    TypeCase("DECIMAL(40,0)", "text", numbers(2**63 - 1), "numeric(40,0)"),
    TypeCase("NUMERIC", "decimal(38,12)", numbers(2**63 - 1, "0.25"), "numeric"),
    TypeCase("BOOLEAN", "boolean", {"1": "true", "0": "false", "'t'": "true", "'FALSE'": "false"}),
    TypeCase("VARCHAR(2)", "text", quoted("🌊 longer than two", "", "007")),
    TypeCase("BLOB", "bytea", {"X'FF'": r"\xFF", "X''": ""}),
    TypeCase("DATE", "date", {**quoted("0001-01-01", "9999-12-31"), "'2024-01-31 00:00:00'": "2024-01-31"}),
    TypeCase("TIME", "time", quoted("00:00", "23:59:59.999999")),
    TypeCase("DATETIME", "timestamp", TIMES),
    TypeCase("TIMESTAMP", "timestamp", TIMES),
    TypeCase("TIMESTAMPTZ", "timestamptz", quoted("2024-01-31 10:00:00+02:00")),
    TypeCase("JSON", "json", quoted("null", '{"a": [1]}', "12")),
    TypeCase("UUID", "uuid", quoted("ffffffff-0000-4000-8000-0123456789ab")),
    TypeCase("", "text", {**numbers(1, "0.30000000000000004"), **quoted("a")}),
]
# The declared type, a value that it cannot hold, and the type that can.
MISFITS = [
    ("INTEGER", "'n/a'", "text"),
    ("INTEGER", "1.5", "double"),
    ("REAL", "''", "text"),
    ("DECIMAL(4,2)", "1.005", "double"),
    ("DECIMAL(4,2)", "100", "text"),
    ("BOOLEAN", "2", "text"),
    ("DATE", "'2024-01-31 10:00'", "text"),
    ("DATETIME", "'2024-02-30 10:00'", "text"),
    ("DATETIME", "'2024-01-31 10:00:00.1234567'", "text"),
    ("DATETIME", "1706695200", "text"),
    ("TEXT", "X'FF'", "blob"),
]


def test_every_type_arrives_with_its_extremes(project, sqlite_source):
    assert_types_arrive(project, sqlite_source, CASES)


def test_a_value_that_does_not_fit_names_its_row_and_a_fix_that_works(project, sqlite_source):
    for number, (declared, value, _) in enumerate(MISFITS):
        sqlite_source.execute(f"CREATE TABLE t{number} (id INTEGER PRIMARY KEY, v{number} {declared});"
                              f"INSERT INTO t{number} VALUES (1, NULL), (7{number}, {value})")
        define(project, f"t{number}")
    output = project.run(status=1).output
    for number, (_, _, fix) in enumerate(MISFITS):
        assert f"the row id = 7{number}" in output and f"columns: {{v{number}: {fix}}}" in output
        define(project, f"t{number}", f"columns: {{v{number}: {fix}}}")
    assert project.run().rows_written == 2 * len(MISFITS)


def test_a_cursor_is_compared_as_a_time_and_not_as_text(project, sqlite_source):
    sqlite_source.execute("CREATE TABLE calls (id INTEGER PRIMARY KEY, updated_at DATETIME);"
                          "INSERT INTO calls VALUES (1, '2024-01-31T10:00:00Z')")
    define(project, "calls", "reconcile: never")
    project.run()
    sqlite_source.execute("INSERT INTO calls VALUES (2, '2024-01-31 10:30'), (3, '2024-01-31 06:00:00-05:00'),"
                          "(4, '2024-01-31T11:00:00+02:00')")
    project.run()
    assert project.sql("SELECT id FROM stage.calls ORDER BY id") == [("1",), ("2",), ("3",)]
    sqlite_source.execute("INSERT INTO calls VALUES (5, '01/02/2024')")
    assert "'01/02/2024' in the row id = 5" in project.run(status=1).output


def test_digests_agree_with_the_warehouse(project, sqlite_source):
    sqlite_source.execute("""
        CREATE TABLE berths (port TEXT, n INT, day DATE, updated_at DATETIME, PRIMARY KEY (port, n, day));
        INSERT INTO berths VALUES ('Tromsø', -1, '1900-01-01', '2024-01-01T10:00:00.000001+01:00'),
                                  ('Oslo', 0, '2024-01-01', '1969-01-01')""")
    assert_digests_agree(project, sqlite_source, "berths")


def test_the_file_is_neither_changed_nor_created(duckdb_project, sqlite_source):
    sqlite_source.execute("CREATE TABLE calls (id INTEGER PRIMARY KEY); INSERT INTO calls VALUES (1)")
    before = sqlite_source.path.read_bytes()
    define(duckdb_project, "calls")
    assert duckdb_project.run().rows_written == 1
    assert sqlite_source.path.read_bytes() == before
    duckdb_project.add_connection("app", {"url": "sqlite://mistyped.db"})
    assert "mistyped.db' cannot be opened" in duckdb_project.run(status=1).output
    assert not (duckdb_project.folder / "mistyped.db").exists()
