"""No password, raw or URL-encoded, reaches an output, a trace, a built script or the ledger."""

from urllib.parse import quote

import pytest

from harness.player import play

# Any piece of it that gets out, however it was cut or encoded, has the marker.
MARKER = "zq7x"
PASSWORD = MARKER.join(["", "@", "/", ":", " ", "%", "'", "#", "?", "&", ""])
COMMANDS = [["check"], ["plan", "--sql"], ["run"], ["run", "--format", "json"], ["status"], ["verify"], ["build"],
            ["sql", "SELECT nothing"]]


def url(settings, password, **changes):
    return "{type}://{user}:{0}@{host}:{port}/{database}".format(password, **{**settings, **changes})


def assert_kept_secret(project, commands):
    results = [project.command(*command, env={"TIDEMARK_TRACE": "1"}) for command in commands]
    for result in results:
        assert MARKER not in result.output, result
    for file in project.folder.rglob("*"):
        if file.is_file() and file.name != "connections.yaml":
            assert MARKER.encode() not in file.read_bytes(), file
    return results


def assert_ledger_is_clean(project):
    tables = project.sql("SELECT table_name FROM information_schema.tables WHERE table_schema = 'tidemark'")
    rows = project.sql(" UNION ALL ".join(f'SELECT CAST(t AS TEXT) FROM tidemark."{name}" AS t' for name, in tables))
    assert rows and MARKER not in str(rows)


@pytest.mark.parametrize("form", ["field", "url"])
def test_a_working_project(project, postgres_source, form):
    postgres_source.execute("CREATE TABLE items (id INT PRIMARY KEY); INSERT INTO items VALUES (1)")
    secret = {"password": PASSWORD} if form == "field" else {
        "url": url(postgres_source.connection, quote(PASSWORD, safe=""))}
    postgres_source.configure(**secret)
    if project.engine == "postgres":
        project.configure(password=PASSWORD)
    play(project, "table items\nmodel doubled {materialization: table}\n    SELECT id * 2 AS id FROM items")
    assert [result.status for result in assert_kept_secret(project, COMMANDS)] == [0] * 7 + [1]
    assert_ledger_is_clean(project)


def broken_connections(settings):
    encoded = quote(PASSWORD, safe="")
    return [
        {**settings, "password": PASSWORD, "user": "nobody"},
        {**settings, "password": PASSWORD, "port": "none"},
        {**settings, "pasword": PASSWORD},
        {**settings, "password": [PASSWORD]},
        {**settings, "password": "${UNSET}" + PASSWORD},
        {"url": url(settings, encoded, user="nobody")},
        {"url": url(settings, encoded, type="unknown")},
        {"url": url(settings, encoded, port="none")},
        {"url": url(settings, encoded) + "?unknown=1"},
        {"url": url(settings, f"{MARKER}%zz")},
        {"url": url(settings, "x", user="nobody") + f"?password={encoded}"},
    ]


def test_a_warehouse_that_cannot_be_used(postgres_project):
    settings = dict(postgres_project.connection)
    for broken in broken_connections(settings):
        postgres_project.add_connection("dev", broken)
        results = assert_kept_secret(postgres_project, [["run"], ["check", "--format", "json"]])
        assert results[0].status != 0, results[0]


def test_a_source_that_refuses_the_login(duckdb_project, mysql_source):
    play(duckdb_project, "table items")
    for broken in broken_connections(mysql_source.connection):
        duckdb_project.add_connection("app", broken)
        assert assert_kept_secret(duckdb_project, [["run", "--format", "json"]])[0].status != 0
    assert_ledger_is_clean(duckdb_project)


@pytest.mark.parametrize("line", [f"password: {PASSWORD}: x", f'password: "{PASSWORD}', f"password {PASSWORD}",
                                  f"password: *{MARKER}", f"password: {{{MARKER}, {MARKER}"])
def test_a_file_that_is_not_yaml(duckdb_project, line):
    duckdb_project.write("connections.yaml", f"connections:\n  dev:\n    type: duckdb\n    {line}\n    threads: 1\n")
    results = assert_kept_secret(duckdb_project, [["check"], ["check", "--format", "json"]])
    assert [result.status for result in results] == [2, 2]
