"""`tidemark sql`, the command line around it, and the connections behind it."""

import pytest

AWKWARD_VALUES = """SELECT NULL AS nothing, '' AS empty, 'a,"b"' AS quoted, 12.50 AS price"""


def test_json_tells_null_from_text(project):
    result = project.command("sql", AWKWARD_VALUES, "--format", "json").expect(0)
    assert result.json == [{"nothing": None, "empty": "", "quoted": 'a,"b"', "price": "12.50"}]


def test_csv_tells_null_from_the_empty_string(project):
    result = project.command("--format", "csv", "sql", AWKWARD_VALUES).expect(0)
    assert result.stdout == 'nothing,empty,quoted,price\n,"","a,""b""",12.50\n'


def test_text_lines_columns_up_by_characters(project):
    result = project.command("sql", "SELECT 'Åsa' AS who, NULL AS age").expect(0)
    assert result.stdout == "who  age\n---  ----\nÅsa  NULL\n(1 row)\n"


def test_repeated_column_names_keep_their_values(project):
    result = project.command("sql", "SELECT 1 AS a, 2 AS a, 3 AS a_1", "--format", "json").expect(0)
    assert result.json == [{"a": "1", "a_2": "2", "a_1": "3"}]


def test_only_the_last_statement_gives_rows(project):
    assert project.sql("SELECT 1; CREATE TABLE t (a DECIMAL(4, 2)); -- done; really") == []
    assert project.sql("SELECT ';', $$;$$; INSERT INTO t VALUES (1.5) RETURNING a;") == [("1.50",)]


def test_statements_may_start_with_a_comment(project):
    assert project.command("sql", "--note\nSELECT 1 AS a", "--format", "json").expect(0).json == [{"a": "1"}]


def test_input_may_have_a_byte_order_mark_and_crlf(project):
    assert project.sql("\ufeff-- note\r\nSELECT 1;\r\n") == [("1",)]


def test_times_are_in_the_connections_zone(project):
    query = "SELECT TIMESTAMPTZ '2024-01-31 10:00:00+00'"
    assert project.sql(query) == [("2024-01-31 10:00:00+00",)]
    project.configure(timezone="Europe/Oslo")
    assert project.sql(query) == [("2024-01-31 11:00:00+01",)]


@pytest.mark.parametrize("mistake, place", [("SELECT 'é', missing", ":2:13:"), ("SELECT 'é', 1 1", ":2:15:")])
def test_an_error_points_at_its_place_and_stops_the_script(project, mistake, place):
    result = project.command("sql", f"CREATE TABLE t (a INT);\n{mistake};\nINSERT INTO t VALUES (1)").expect(1)
    assert place in result.stderr
    assert project.sql("SELECT count(*) FROM t") == [("0",)]


def test_every_duckdb_type_is_written_as_its_cast_to_text(duckdb_project):
    as_text = duckdb_project.sql("SELECT CAST(COLUMNS(*) AS VARCHAR) FROM test_all_types()")
    assert len(as_text) == 3
    assert duckdb_project.sql("FROM test_all_types()") == as_text


def test_a_duckdb_file_may_be_named_like_a_schema(duckdb_project):
    duckdb_project.configure(database="new/dw.duckdb")
    duckdb_project.sql("CREATE SCHEMA dw; CREATE TABLE dw.t AS SELECT 1")
    assert duckdb_project.sql("FROM dw.t") == [("1",)]


def test_relative_paths_start_at_the_project(duckdb_project):
    duckdb_project.write("inner/a.csv", "a\n7\n")
    assert duckdb_project.command("-C", "inner", "sql", "FROM 'a.csv'", "--format", "csv").expect(0).stdout == "a\n7\n"


def test_fingerprints_differ_exactly_when_rows_do(duckdb_project):
    def distinct(*rows):
        prints = ", ".join(f"tidemark_fingerprint({row})" for row in rows)
        return len(set(duckdb_project.sql(f"SELECT {prints}")[0]))

    assert distinct("NULL", "''", "0", "NULL, NULL", "NULL, 1", "1, NULL", "'ab', 'c'", "'a', 'bc'") == 8
    assert distinct("(-0.00000001)::DECIMAL(28, 8)", "0::DECIMAL(28, 8)") == 2
    assert distinct("'-0.0'::DOUBLE", "0::DOUBLE") == 1
    assert distinct("'nan'::DOUBLE", "-('nan'::DOUBLE)") == 1
    assert distinct("(-7)::SMALLINT", "(-7)::BIGINT") == 1


def test_copy_never_waits_for_data(postgres_project):
    postgres_project.sql("CREATE TABLE t AS SELECT 1 AS a")
    assert postgres_project.sql("COPY t TO STDOUT") == [("1",)]
    assert "use INSERT" in postgres_project.command("sql", "COPY t FROM STDIN").expect(1).stderr


def test_semicolons_in_a_routine_do_not_end_the_statement(postgres_project):
    routine = "CREATE FUNCTION f() RETURNS int BEGIN ATOMIC SELECT CASE WHEN true THEN 4 END; END"
    assert postgres_project.sql(f"{routine}; VACUUM; SELECT f()") == [("4",)]


@pytest.mark.parametrize("password", ["hush%zzhush", "hush@hush", "hush/hush", "hush%40hush"])
def test_a_failed_login_shows_no_part_of_the_password(postgres_project, password):
    server = postgres_project.server
    url = f"postgresql://nobody:{password}@{server.host}:{server.port}/none"
    postgres_project.write("connections.yaml", f"connections: {{dev: {{type: postgresql, url: '{url}'}}}}")
    assert "hush" not in postgres_project.command("sql", "SELECT 1").expect(1).output


@pytest.mark.parametrize("arguments, message", [
    ("rnu", "did you mean 'run'?"),
    ("run --ful-refresh", "did you mean '--full-refresh'?"),
    ("run --format csv", "no format 'csv'"),
    ("run --lock-timeout nan", "--lock-timeout"),
    ("sql", "STATEMENTS is required"),
    ("check -C nowhere", "'nowhere'"),
])
def test_a_wrong_command_line_says_what_is_wrong(duckdb_project, arguments, message):
    assert message in duckdb_project.command(*arguments.split()).expect(2).stderr
